// A stand-in for Flutter that draws nothing. Where a build for the web has no names, heapsh
// knows the framework's fields by what they hold, so these hold what the real ones do.
typedef VoidCallback = void Function();

mixin class ChangeNotifier {
  int _count = 0;
  List<VoidCallback?> _listeners = List.filled(0, null);
  int _notificationCallStackDepth = 0;

  void addListener(VoidCallback listener) => _keep([..._listeners.nonNulls, listener]);

  void removeListener(VoidCallback listener) => _keep(_listeners.nonNulls.toList()..remove(listener));

  void _keep(List<VoidCallback> all) {
    _count = all.length;
    _listeners = List<VoidCallback?>.filled(_count + 1, null)..setAll(0, all);
  }

  void notifyListeners() {
    if (_notificationCallStackDepth++ > 0) throw StateError('A listener has notified again.');
    for (var i = 0; i < _count; i++) {
      _listeners[i]!();
    }
    _notificationCallStackDepth--;
  }
}

abstract class Widget {}

abstract class StatefulWidget extends Widget {
  State createState();
}

abstract class State {
  StatefulWidget? _widget;
  StatefulElement? _element;

  StatefulWidget get widget => _widget!;
  bool get mounted => _element != null;
  void initState() {}
  void dispose() {}
}

enum _ElementLifecycle { initial, active, defunct }

abstract class Element {
  Element(this._widget);

  Widget? _widget;
  _ElementLifecycle _lifecycleState = _ElementLifecycle.initial;

  @override
  String toString() => '$_widget is ${_lifecycleState.name}';
}

class StatefulElement extends Element {
  StatefulElement(StatefulWidget super._widget) : _state = _widget.createState();

  State? _state;

  void mount() {
    _lifecycleState = _ElementLifecycle.active;
    _state!
      .._widget = _widget as StatefulWidget
      .._element = this
      ..initState();
  }

  void unmount() {
    _state!
      ..dispose()
      .._element = null;
    _state = null;
    _widget = null;
    _lifecycleState = _ElementLifecycle.defunct;
  }
}

class Navigator {
  static final _pages = <StatefulElement>[];

  static void push(StatefulWidget page) => _pages.add(StatefulElement(page)..mount());
  static void pop() => print(_pages.removeLast()..unmount());
}
