// The second isolate, and not the main one, writes the snapshot.
//
//   dart worker.dart OUT_FILE
import 'dart:developer';
import 'dart:isolate';

class InMain {}

class InWorker {}

Object? held;

Future<void> main(List<String> args) async {
  held = InMain();
  await Isolate.run(debugName: 'exporter', () {
    held = InWorker();
    NativeRuntime.writeHeapSnapshotToFile(args[0]);
  });
}
