// Each job runs in a new isolate. The second argument says how it ends:
//   port     Its store leaves a ReceivePort open. Right answer: the isolates never exit, each with its own static tables.
//   timer    It leaves a periodic Timer. Right answer: the same.
//   closure  It exits, but was spawned with a closure. Right answer: the VM keeps that, with what it has captured.
//   fixed    It exits. Right answer: nothing.
//   pool     Only the first round starts any, and they stay to get more work. Right answer: nothing.
import 'dart:async';
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

class Row {
  Row(int id) : name = 'row $id of ${Isolate.current.debugName}';
  final String name;
}

final tables = <Row>[];

class Store {
  final updates = ReceivePort()..listen((_) {});

  void write() => tables.addAll(Iterable.generate(3000, Row.new));
}

void job((SendPort, String) message) {
  final (done, mode) = message;
  final store = Store()..write();
  if (mode != 'port' && mode != 'pool') store.updates.close();
  if (mode == 'timer') Timer.periodic(const Duration(hours: 1), (_) => tables.length);
  done.send(mode == 'pool' ? store.updates.sendPort : null);
}

void Function(void) summing(Uint8List bytes) => (_) => bytes.length;

final workers = <SendPort>[];

Future<void> runJob(String mode, String name) async {
  final done = ReceivePort();
  final exits = mode == 'fixed' || mode == 'closure';
  final exited = ReceivePort();
  await Isolate.spawn(job, (done.sendPort, mode), debugName: name, onExit: exited.sendPort);
  if (await done.first case final SendPort worker) workers.add(worker);
  exits ? await exited.first : exited.close();
  if (mode == 'closure') {
    final exited = ReceivePort();
    await Isolate.spawn(summing(Uint8List(100000)), null, onExit: exited.sendPort);
    await exited.first;
  }
}

Future<void> main(List<String> args) async {
  final [folder, mode] = args;
  for (var round = 1; round <= 3; round++) {
    for (var i = 0; i < 8 && (mode != 'pool' || round == 1); i++) {
      await runJob(mode, 'job-$round-$i');
    }
    // The last job has answered, but may not have returned yet.
    await Future<void>.delayed(const Duration(milliseconds: 300));
    NativeRuntime.writeHeapSnapshotToFile('$folder/r$round.heapsnapshot');
  }
  exit(0);
}
