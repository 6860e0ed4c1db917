// The framework's static holds a Payload and an Item directly. The program holds the
// Payload in a local, and the Item in a Page that the framework keeps for it.
//
//   dart main.dart OUT_FILE
import 'dart:developer';

import 'package:flutter/binding.dart';

class Payload {}

class Item {}

class Page {
  final item = Item();
}

@pragma('vm:never-inline')
void open(Payload payload) {
  final page = Page();
  Binding.instance.lastEvent = [payload, page.item];
  Binding.instance.root = [
    [page],
  ];
}

void main(List<String> args) {
  final payload = Payload();
  open(payload);
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  print(payload);
}
