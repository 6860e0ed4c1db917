// Runs the export in a page. What it leaves in Exporter.pending stays alive.
//
//   dart compile wasm --no-minify --no-strip-wasm -o export.wasm export_wasm.dart
import '../export/lib/exporter.dart';

void main() {
  Recorder.ring.record(2.25);
  print(exportData(fixed: false));
  // Reading a character flattens the rope that jsonEncode leaves.
  print(Exporter.pending['trace.json']?.content.codeUnitAt(0));
}
