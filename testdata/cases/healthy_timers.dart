// Right answer: healthy. Every timer is cancelled, and only the SDK's queue stays as large as it once was.
import 'dart:async';
import 'dart:developer';

@pragma('vm:never-inline')
void burst(int timers) {
  for (final timer in [for (var i = 0; i < timers; i++) Timer(Duration(hours: 1), () {})]) {
    timer.cancel();
  }
}

void main(List<String> args) {
  for (var r = 1; r <= 3; r++) {
    burst(16000 * r * r);
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
}
