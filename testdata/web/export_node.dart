// Runs the export under Node and dumps the heap at its peak.
//
//   dart compile js -o export.js export_node.dart && node run_dart2js.js export.js OUT_FILE
import 'dart:js_interop';

import '../export/lib/exporter.dart';

@JS()
external void dumpHeap();

void main() {
  Recorder.ring.record(2.25);
  print(exportData(fixed: false, atPeak: () => dumpHeap()));
  // The compiler drops a field that nothing reads.
  print(Exporter.pending['trace.json']?.content.length);
}
