// The main isolate sends frames to a worker that is too busy to read them.
// Right answer: unread messages wait in the queue of the isolate that runs encoder(). A file has no names of isolates.
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

class Frame { final pixels = Uint8List(50000); }

void encoder(SendPort hello) {
  final port = ReceivePort()..listen((_) => sleep(Duration(seconds: 30)));
  hello.send(port.sendPort);
}

Future<void> main(List<String> args) async {
  final hello = ReceivePort();
  await Isolate.spawn(encoder, hello.sendPort, debugName: 'encoder');
  final worker = await hello.first as SendPort;
  for (var r = 1; r <= 3; r++) {
    for (var i = 0; i < 100; i++) worker.send(Frame());
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
  exit(0);
}
