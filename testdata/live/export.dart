// Runs the trace export once, as an app would: it knows nothing of heapsh.
//
//   dart export.dart MEBIBYTES
import '../export/lib/exporter.dart';

void main(List<String> args) {
  Recorder.ring.record(double.parse(args[0]));
  print('exported ${exportData(fixed: false)}');
}
