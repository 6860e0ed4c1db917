// Keeps a small view of a large buffer, and a view that shows most of its own.
import 'dart:js_interop';
import 'dart:typed_data';

@JS()
external set show(JSFunction function);

final header = Uint8List.sublistView(Uint8List(8 << 20), 0, 1 << 10);
final body = Uint8List.sublistView(Uint8List(4 << 20), 0, 3 << 20);

void main() {
  print('${header.length} ${body.length}');
  // The compiler drops what nothing could read later.
  show = (() => print('$header $body')).toJS;
}
