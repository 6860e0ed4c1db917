// A Payload is held by an object of the program's, in a local, and for a moment
// also by a microtask, which waits in a static of the SDK. Another microtask has the
// Parent of a Detail, so that the program's class is on both paths to that.
//
//   dart passing.dart OUT_FILE
import 'dart:async';
import 'dart:developer';

class Payload {}

class Detail {}

class Owner {
  final payload = Payload();
}

class Parent {
  final detail = Detail();
}

@pragma('vm:never-inline')
void announce(Object object) => scheduleMicrotask(() => print(object));

@pragma('vm:never-inline')
Owner create() {
  final owner = Owner();
  announce(owner.payload);
  return owner;
}

void main(List<String> args) {
  final owner = create();
  final parent = Parent();
  announce(parent);
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  print([owner, parent]);
}
