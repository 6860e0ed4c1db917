// A subclass of Screen stays in a static list.
// Right answer: a check on "Screen" warns that HomeScreen has instances, and +Screen counts one.
import 'dart:developer';

abstract class Screen {
  void repaint() {}
}

class HomeScreen extends Screen {}

final listeners = <Screen>[];

void main(List<String> args) {
  listeners.add(HomeScreen());
  NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r3.heapsnapshot');
}
