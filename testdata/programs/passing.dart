// A Payload is held by an object of the program's, in a local, and for a moment
// also by a microtask, which waits in a static of the SDK.
//
//   dart passing.dart OUT_FILE
import 'dart:async';
import 'dart:developer';

class Payload {}

class Owner {
  final payload = Payload();
}

@pragma('vm:never-inline')
void announce(Payload payload) => scheduleMicrotask(() => print(payload));

@pragma('vm:never-inline')
Owner create() {
  final owner = Owner();
  announce(owner.payload);
  return owner;
}

void main(List<String> args) {
  final owner = create();
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  print(owner);
}
