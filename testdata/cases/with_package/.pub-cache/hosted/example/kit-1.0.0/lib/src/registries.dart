import 'dart:async';

class _Node {
  _Node(this.target);
  final Effect target;
  _Node? nextTarget, prevTarget;
}

// The effect that is running, which each Signal that it reads adds itself to.
Effect? _current;

class Signal<T> {
  Signal(this._v);
  T _v;
  _Node? _targets;
  T get value {
    final e = _current;
    if (e != null) {
      final n = _Node(e)..nextTarget = _targets;
      _targets?.prevTarget = n;
      _targets = n;
      e._undo.add(() {
        n.nextTarget?.prevTarget = n.prevTarget;
        n.prevTarget == null ? _targets = n.nextTarget : n.prevTarget!.nextTarget = n.nextTarget;
      });
    }
    return _v;
  }
}

class Effect {
  Effect(this.fn);
  final void Function() fn;
  final _undo = <void Function()>[];
  void dispose() {
    for (final u in _undo) u();
  }
}

void Function() effect(void Function() fn) {
  final e = Effect(fn);
  _current = e;
  fn();
  _current = null;
  return e.dispose;
}

class _Entry {
  _Entry(this.cb);
  final Function cb;
}

class Emitter {
  final _byName = <String, List<_Entry>>{};
  void on(String n, Function cb) => (_byName[n] ??= []).add(_Entry(cb));
  void off(String n, Function cb) => _byName[n]?.removeWhere((e) => e.cb == cb);
}

class Store {
  final _listeners = <void Function()>[];
  void subscribe(void Function() f) => _listeners.add(f);
  void unsubscribe(void Function() f) => _listeners.remove(f);
}

abstract class BaseViewModel {
  bool _disposed = false;
  final _subs = <StreamSubscription>[];
  void track(Stream s) {
    _subs.add(s.listen((_) => onEvent()));
  }

  void onEvent() {}
  void dispose() {
    _disposed = true;
    for (final s in _subs) s.cancel();
  }
}

class _Slot {
  _Slot(this.value);
  final Object value;
}

class Locator {
  static final _slots = <String, _Slot>{};
  static void bind(String k, Object o) => _slots[k] = _Slot(o);
  static void unbind(String k) => _slots.remove(k);
}

class Poller {
  Poller(this.cb) {
    _t = Timer.periodic(Duration(seconds: 30), (_) => cb());
  }
  final void Function() cb;
  late final Timer _t;
  void stop() => _t.cancel();
}

class EventBus {
  final _c = StreamController.broadcast();
  Stream<T> on<T>() => _c.stream.where((e) => e is T).cast<T>();
}
