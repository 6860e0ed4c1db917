// The store loads this library on demand, so dart2js writes a script and a map of its own for it.
import 'dart:collection';

import 'package:flutter/widgets.dart';

import 'main.dart';

part 'gift_page.dart';

class Wishes {
  static Wishes? current;

  final (String, {SplayTreeMap<int, State> open, List<State> granted}) lists = ('Birthday', open: SplayTreeMap(), granted: []);
}

void openGifts() {
  Wishes.current ??= Wishes();
  Navigator.push(GiftPage());
  if (DateTime.now().year < 2000) print(Wishes.current!.lists);
}
