// An app on the made-up package relay. It writes r1 to r3.heapsnapshot into the working folder.
// With "presenters", two disposed CartPresenters a round stay on the bus, unless "fixed" follows.
// With "workers", each round leaves an Uploader that was stopped and a Poller that was not.
import 'dart:async';
import 'dart:developer';

import 'package:relay/relay.dart';
import 'package:relay/worker.dart';

final bus = EventBus();
final ticks = StreamController<int>.broadcast();
var isFixed = false;

class CartPresenter with Disposable {
  CartPresenter() {
    bus.on(_refresh);
  }

  Object? last;
  void _refresh(Object event) => last = event;

  @override
  void dispose() {
    if (isFixed) _leave();
    super.dispose();
  }

  void _leave() => bus.off(_refresh);
}

class Uploader extends Worker {
  Uploader() {
    ticks.stream.listen((_) => print(isRunning));
  }
}

class Poller extends Worker {
  Poller() {
    ticks.stream.listen((_) => print(isRunning));
  }
}

void visit(String what) {
  if (what == 'presenters') {
    CartPresenter().dispose();
    CartPresenter().dispose();
  } else {
    Uploader().stop();
    Poller();
  }
}

void main(List<String> args) {
  isFixed = args.contains('fixed');
  // These two are in use.
  CartPresenter();
  Poller().events.listen(print);
  for (var round = 1; round <= 3; round++) {
    visit(args[0]);
    NativeRuntime.writeHeapSnapshotToFile('r$round.heapsnapshot');
  }
}
