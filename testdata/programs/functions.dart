// Keeps 500 closures in one list: 20 from greet(), which are the larger, and 480 from count().
//
//   dart functions.dart OUT_FILE
import 'dart:developer';
import 'dart:typed_data';

final callbacks = <int Function()>[];

@pragma('vm:never-inline')
int Function() greet(Uint8List card) => () => card.length;

@pragma('vm:never-inline')
int Function() count(int n) => () => n;

@pragma('vm:never-inline')
void fill() {
  for (var i = 0; i < 500; i++) {
    callbacks.add(i % 25 == 0 ? greet(Uint8List(10000)) : count(i));
  }
}

void main(List<String> args) {
  fill();
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
