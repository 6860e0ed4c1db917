// A stand-in for as much of Flutter as a hunt looks at, under the names that the framework has.
import 'dart:async';

class Widget {}

enum _ElementLifecycle { active, defunct }

class Element {
  Element(this._parent, this._state) {
    _state?._element = this;
  }

  final Element? _parent;
  State? _state;
  Widget? _widget = Widget();
  var _lifecycleState = _ElementLifecycle.active;

  void unmount() {
    _state?._element = null;
    _state = _widget = null;
    _lifecycleState = _ElementLifecycle.defunct;
  }
}

abstract class State {
  final Widget? _widget = Widget();
  Element? _element;
}

class WidgetsBinding {
  static WidgetsBinding? _instance;
  static WidgetsBinding ensureInitialized() => _instance ??= WidgetsBinding();

  final _transientCallbacks = <int, void Function()>{};
  var _hasScheduledFrame = false;
  Element? _rootElement;

  /// Draws some frames. Their timer is periodic, so only the frames tell that something is still to come.
  void animate(int frames, void Function() onEnd) {
    final id = identityHashCode(onEnd);
    _transientCallbacks[id] = onEnd;
    Timer.periodic(const Duration(milliseconds: 16), (timer) {
      _hasScheduledFrame = timer.tick < frames;
      if (!_hasScheduledFrame) {
        timer.cancel();
        _transientCallbacks.remove(id)!();
      }
    });
  }
}

abstract class Route {
  Element? _page;
}

class _RouteEntry {
  _RouteEntry(this.route);

  final Route route;
}

class NavigatorState extends State {
  final _overlayKey = Object();
  final _history = <_RouteEntry>[];

  void push(Route route, State state) => _history.add(_RouteEntry(route.._page = Element(_element, state)));

  void pop() {
    final page = _history.removeLast().route._page!;
    WidgetsBinding._instance!.animate(25, page.unmount);
  }
}

NavigatorState runApp() {
  final navigator = NavigatorState();
  WidgetsBinding.ensureInitialized()._rootElement = Element(null, navigator);
  return navigator;
}
