// A stand-in for Flutter that needs only the Dart VM. It draws nothing, and has just
// the private fields by which heapsh knows the framework's classes.
import 'dart:collection';

class ChangeNotifier {
  final _listeners = <void Function()>[];
  int _notificationCallStackDepth = 0;

  void addListener(void Function() listener) => _listeners.add(listener);
  void removeListener(void Function() listener) => _listeners.remove(listener);

  void notifyListeners() {
    _notificationCallStackDepth++;
    UnmodifiableListView(_listeners).forEach((listener) => listener());
    _notificationCallStackDepth--;
  }
}

abstract class StatefulWidget {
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

enum _ElementLifecycle { active, defunct }

class StatefulElement {
  _ElementLifecycle _lifecycleState = _ElementLifecycle.active;
  StatefulWidget? _widget;
  State? _state;

  StatefulElement(StatefulWidget this._widget) : _state = _widget.createState() {
    _state!._widget = _widget;
    _state!._element = this;
    _state!.initState();
  }

  bool get mounted => _lifecycleState == _ElementLifecycle.active;

  void unmount() {
    _state!.dispose();
    _state!._element = null;
    _state = null;
    _widget = null;
    _lifecycleState = _ElementLifecycle.defunct;
  }
}

class Navigator {
  static final _pages = <StatefulElement>[];

  static void push(StatefulWidget page) => _pages.add(StatefulElement(page));
  static void pop() => _pages.removeLast().unmount();
}
