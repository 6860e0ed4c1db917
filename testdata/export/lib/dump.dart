// Runs the export and dumps the heap before it, at its peak and after it.
//
//   dart dump.dart unfixed|fixed MEBIBYTES OUT_FOLDER
import 'dart:developer';

import 'exporter.dart';

void main(List<String> args) {
  void dump(String moment) =>
      NativeRuntime.writeHeapSnapshotToFile('${args[2]}/${args[0]}-$moment.heapsnapshot');

  Recorder.ring.record(double.parse(args[1]));
  dump('before');
  exportData(fixed: args[0] == 'fixed', atPeak: () => dump('peak'));
  dump('after');
  print(Exporter.pending['trace.json']?.content.length ?? 0);
}
