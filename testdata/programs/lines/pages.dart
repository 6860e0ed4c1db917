part of 'main.dart';

mixin Listening {
  int heard = 0;

  void start() {
    void onChange() => heard++;
    network.addListener(onChange); // finds: InPart registration
  }
}

class InPart with Listening {}

/// Its base class registers the method that it overrides.
class Derived extends Base {
  @override
  void handle() {}
}

abstract class Base {
  void start() {
    battery.addListener(handle); // finds: Derived registration
  }

  void handle();
}

class Waiting {
  int rounds = 0;

  Future<void> start() async {
    if (rounds > 0) await Future<void>.delayed(Duration.zero);
    await for (final _ in alarms.stream) { // finds: Waiting registration
      rounds++;
    }
  }
}

/// Takes its listener back and adds it again, as a State does for a new widget.
class Renewing {
  void start() {
    player.addListener(_moved); // finds: Renewing registration
  }

  void update() {
    player.removeListener(_moved);
    player.addListener(_moved);
  }

  void _moved() {}
}
