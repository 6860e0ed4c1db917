part of 'main.dart';

mixin Listening {
  int heard = 0;

  void start() {
    void onChange() => heard++;
    network.addListener(onChange); // finds: InPart registration
  }
}

class InPart with Listening {}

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
