// Two named isolates fill the same static cache: "thumbnailer" adds 4 MB a round, "indexer" holds a steady 2 MB.
// Right answer: the growth is Cache.items of thumbnailer alone. A file has no names of isolates, so that is #3.
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

class Cache {
  static final items = <Uint8List>[];
}

void worker((SendPort, bool) arg) {
  final port = ReceivePort();
  port.listen((reply) {
    if (!arg.$2) Cache.items.clear();
    for (var i = 0; i < (arg.$2 ? 40 : 20); i++) Cache.items.add(Uint8List(100000));
    (reply as SendPort).send(null);
  });
  arg.$1.send(port.sendPort);
}

Future<void> main(List<String> args) async {
  final workers = <SendPort>[];
  for (final name in ['indexer', 'thumbnailer']) {
    final hello = ReceivePort();
    await Isolate.spawn(worker, (hello.sendPort, name == 'thumbnailer'), debugName: name);
    workers.add(await hello.first as SendPort);
  }
  for (var r = 1; r <= 3; r++) {
    for (final w in workers) {
      final done = ReceivePort();
      w.send(done.sendPort);
      await done.first;
    }
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
  exit(0);
}
