// Classes that clean up, but not enough. A comment that starts with @ names its line for the tests.
// Right answer: Twice adds its listener once too often, Moved removes it from another notifier, and
// Halfway cancels only one of its subscriptions. Repo.recent only gets longer: Repo.orders has its bytes.
import 'dart:async';
import 'dart:collection';
import 'dart:developer';

class Notifier {
  final _listeners = <void Function()>[];

  void addListener(void Function() listener) => _listeners.add(listener);
  void removeListener(void Function() listener) => _listeners.remove(listener);
}

final cart = Notifier(), theme = Notifier(), locale = Notifier();

class Twice {
  bool _disposed = false;

  void start() {
    cart.addListener(_changed); // @first
    refresh();
  }

  void refresh() {
    cart.addListener(_changed); // @second
  }

  void _changed() => print(_disposed);

  void dispose() {
    _disposed = true;
    if (_disposed) cart.removeListener(_changed); // @removal
  }
}

class Moved {
  bool _disposed = false;

  void start() {
    theme.addListener(_changed);
  }

  void _changed() => print(_disposed);

  void dispose() {
    _disposed = true;
    locale.removeListener(_changed);
  }
}

class Order {
  final lines = List.filled(400, 0);
}

class Repo {
  final events = StreamController<int>.broadcast();
  final orders = <Order>[];
  final recent = Queue<Order>();
}

final repo = Repo();

class Halfway {
  bool _disposed = false;
  late final StreamSubscription<int> _first, _second;
  int sum = 0;

  Halfway() {
    _first = repo.events.stream.listen((n) => sum += n);
    _second = repo.events.stream.listen((n) => sum -= n); // @left
  }

  void dispose() {
    _disposed = true;
    _first.cancel();
  }
}

void visit() {
  Twice()
    ..start()
    ..dispose();
  Moved()
    ..start()
    ..dispose();
  Halfway().dispose();
  repo.orders.add(Order());
  repo.recent.add(repo.orders.last);
}

void main(List<String> args) {
  for (var round = 1; round <= 3; round++) {
    visit();
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
}
