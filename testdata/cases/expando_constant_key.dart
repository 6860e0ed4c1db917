// An Expando has an entry whose key is an enum value, which never goes.
// Right answer: static extras holds the Payload; clear the entry or drop the Expando.
import 'dart:developer';
import 'dart:typed_data';

enum Mode { day, night }

class Payload {
  final bytes = Uint8List(2000000);
}

final extras = Expando<Payload>();

@pragma('vm:never-inline')
void fill() => extras[Mode.night] = Payload();

void main(List<String> args) {
  fill();
  NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r3.heapsnapshot');
}
