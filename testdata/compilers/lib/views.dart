// Only a browser can run this page. A map keeps its node, whose listener keeps the State.
import 'dart:js_interop';

import 'package:flutter/widgets.dart';

import 'main.dart';

extension type Node(JSObject _) implements JSObject {
  external void addEventListener(String type, JSFunction listener);
}

@JS('document.createElement')
external Node createElement(String tag);

class MapPage extends StatefulWidget {
  @override
  State createState() => _MapPageState();
}

class _MapPageState extends PageState {
  static final Map<int, Node> views = <int, Node>{};

  @override
  void initState() {
    final view = createElement('div')..addEventListener('click', (() => update()).toJS);
    views[views.length] = view;
  }
}
