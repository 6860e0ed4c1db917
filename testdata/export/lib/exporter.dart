// A trace export as it was when it ran out of memory, and as it was fixed.
// It uses nothing of the VM, so that it also compiles for the web.
import 'dart:collection';
import 'dart:convert';
import 'dart:typed_data';

/// The newest chunks of a binary trace.
class TraceRing {
  static const chunkSize = 64 * 1024;
  final chunks = ListQueue<Uint8List>();

  int get length => chunks.length * chunkSize;

  /// Fills the ring with bytes that are the same in every run.
  void record(double mebibytes) {
    var seed = 1;
    while (length < mebibytes * 1024 * 1024) {
      final chunk = Uint8List(chunkSize);
      for (var i = 0; i < chunkSize; i++) {
        seed = (seed * 75 + 74) % 65537;
        chunk[i] = seed & 0xff;
      }
      chunks.add(chunk..setAll(0, [10, 18, 80]));
    }
  }

  /// The builder grows by doubling, and takeBytes is a view of its whole buffer.
  Uint8List mergeWithBuilder() {
    final builder = BytesBuilder();
    chunks.forEach(builder.add);
    return builder.takeBytes();
  }

  Uint8List mergeExactly() {
    final bytes = Uint8List(length);
    var at = 0;
    for (final chunk in chunks) {
      bytes.setAll(at, chunk);
      at += chunk.length;
    }
    return bytes;
  }
}

class Download {
  Download(this.name, this.content);
  final String name;
  final String content;
}

class Recorder {
  static final ring = TraceRing();
}

class Exporter {
  static final pending = <String, Download>{};
}

/// Exports the trace, and returns how many characters and bytes it had in hand.
/// [atPeak] runs while the export holds the most.
@pragma('vm:never-inline')
@pragma('dart2js:never-inline')
int exportData({required bool fixed, void Function()? atPeak}) {
  final ring = Recorder.ring;
  final bytes = fixed ? ring.mergeExactly() : ring.mergeWithBuilder();
  final document = <String, Object>{
    if (fixed) 'traceBinaryBase64': base64Encode(bytes) else 'traceBinary': bytes,
    'activeScreenId': 'performance',
  };
  final json = jsonEncode(document);
  final download = Exporter.pending['trace.json'] = Download('trace.json', json);
  atPeak?.call();
  if (fixed) Exporter.pending.remove(download.name);
  return json.length + bytes.length + document.length;
}
