// Runs the store in a page, and tells the page when it is done.
import 'dart:js_interop';

import 'package:store/main.dart';

@JS()
external void browsed();

Future<void> main() async {
  await browse();
  browsed();
}
