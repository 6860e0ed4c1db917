// A shop whose product page makes two mistakes. It opens and closes that page four
// times, and dumps its heap to the file that the argument names.
import 'dart:async';
import 'dart:developer';
import 'dart:io';
import 'dart:typed_data';

import 'package:flutter/widgets.dart';

class CartModel extends ChangeNotifier {}

final cart = CartModel();

class ProductPage extends StatefulWidget {
  @override
  State createState() => _ProductPageState();
}

class _ProductPageState extends State {
  final photo = Uint8List(200000);
  int updates = 0;

  @override
  void initState() {
    cart.addListener(_onCartChanged);
    Timer.periodic(const Duration(minutes: 1), (_) => updates++);
  }

  void _onCartChanged() => updates++;
}

@pragma('vm:never-inline')
void visitProduct() {
  Navigator.push(ProductPage());
  Navigator.pop();
}

void main(List<String> args) {
  for (var i = 0; i < 4; i++) {
    visitProduct();
  }
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  exit(0);
}
