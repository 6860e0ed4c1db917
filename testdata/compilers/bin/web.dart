// Runs the store in a page, and tells the page when it is done.
import 'dart:js_interop';

import 'package:flutter/widgets.dart';
import 'package:store/main.dart';
import 'package:store/views.dart';

@JS()
external void browsed();

@JS()
external bool get closesAll;

Future<void> main() async {
  await browse();
  if (closesAll) {
    Navigator.push(MapPage());
    Navigator.pop();
    Navigator.pop();
  }
  browsed();
}
