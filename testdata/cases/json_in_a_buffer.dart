// A JSON encoder is stopped at the end of a long list of bytes, with its text still in a StringBuffer.
// Right answer: binary data spelled as JSON numbers, under the key "traceBinary".
import 'dart:convert';
import 'dart:developer';
import 'dart:typed_data';

class Last {
  Last(this.folder);
  final String folder;

  Object toJson() {
    NativeRuntime.writeHeapSnapshotToFile('$folder/r3.heapsnapshot');
    return 0;
  }
}

void main(List<String> args) {
  final trace = Uint8List.fromList([for (var i = 0; i < 1000000; i++) i * 7]);
  print(jsonEncode({'version': 2, 'traceBinary': trace, 'last': Last(args[0])}).length);
}
