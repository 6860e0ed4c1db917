// Leaks whose lines are easy to get wrong. A comment "finds: WORD KIND" marks the line of the
// finding that has WORD in its subject or its culprit. It writes r1 to r3 into a folder.
import 'dart:async';
import 'dart:developer';

import 'services.dart';

part 'pages.dart';

/// Listens to two streams, and cancels only one.
class TwoStreams {
  TwoStreams() {
    // feed.prices.listen((_) => seen++);
    _news = feed.news.listen((_) => seen++);
    label = 'feed.prices.listen((_) => seen++)';
    feed.prices
        .where((price) => price > 0)
        .listen((_) => seen++); // finds: TwoStreams registration
  }

  late final StreamSubscription<int> _news;
  late final String label;
  int seen = 0;

  void close() => _news.cancel();
}

/// Uses one method for a button, for two notifiers, and to remove it.
class TearOff {
  void Function()? onPressed;

  void start() {
    onPressed = _changed;
    theme.addListener(_changed);
    cart.addListener(_changed); // finds: TearOff registration
  }

  void close() => theme.removeListener(_changed);

  void _changed() {}
}

/// Nothing tells which of its two timers is left.
class Twins {
  int ticks = 0;

  void start() { // finds: Twins declaration
    final timers = [
      Timer.periodic(const Duration(hours: 1), (_) => ticks++),
      Timer.periodic(const Duration(hours: 2), (_) => ticks++),
    ];
    timers.first.cancel();
  }
}

/// Only the field that keeps a timer tells which is left.
class Poller {
  Timer? _fast, _slow;
  int polls = 0;

  void start() {
    _fast = Timer.periodic(const Duration(hours: 1), (_) => polls++);
    _slow = Timer.periodic(const Duration(hours: 2), (_) => polls++); // finds: Poller registration
  }

  void close() => _fast?.cancel();
}

/// Registers in a closure within a closure, after an initializer that looks like a function.
class Nested extends Named {
  Nested() : super('nested') {
    Zone.current.run(() {
      clock.addListener(() => name); // finds: Nested registration
    });
  }
}

class Named {
  Named(this.name);
  final String name;
}

/// Keeps its closure in a variable first.
class Indirect {
  int calls = 0;

  void start() {
    final listener = () {
      calls++;
    };
    locale.addListener(listener); // finds: Indirect registration
  }
}

class Observer {
  void start() {
    identical(this, null);
    registry.enrol(this); // finds: Observer registration
  }
}

/// Its method is registered by another class.
class Passive {
  void refresh() {}
}

void wire(Passive passive) {
  session.addListener(passive.refresh); // finds: Passive registration
}

void main(List<String> args) {
  for (var round = 1; round <= 3; round++) {
    for (var i = 0; i < 5; i++) {
      TwoStreams().close();
      TearOff()
        ..start()
        ..close();
      Twins().start();
      Poller()
        ..start()
        ..close();
      Nested();
      Indirect().start();
      Observer().start();
      wire(Passive());
      InPart().start();
      Derived().start();
      Waiting().start();
      Renewing()
        ..start()
        ..update();
      thumbnails.load(round * 10 + i);
      Journal()
        ..note()
        ..warn();
      Drafts().keep();
    }
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
  exitNow();
}
