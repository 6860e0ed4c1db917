// A part of the made-up package relay. docs/rules.md has the rest, and the rules for both.
import 'dart:async';

enum Phase { running, stopped }

abstract class Worker {
  final _events = StreamController<int>.broadcast();
  Phase _phase = Phase.running;

  Stream<int> get events => _events.stream;
  bool get isRunning => _phase == Phase.running;
  void stop() => _phase = Phase.stopped;
}
