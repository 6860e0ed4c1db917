import 'dart:async';

class Cache {
  Cache({this.maxEntries});
  final int? maxEntries;
  final _values = <int, Object>{};
  void put(int key, Object value) {
    _values[key] = value;
    if (_values.length > (maxEntries ?? _values.length)) _values.remove(_values.keys.first);
  }
}

class Interceptor {
  Interceptor(this._onRequest);
  final void Function() _onRequest;
}

class Client {
  final _interceptors = <Interceptor>[];
  void Function()? _onToken;
  void add(Interceptor i) => _interceptors.add(i);
  void remove(Interceptor i) => _interceptors.remove(i);
  void removeCookies() {}
  void onToken(void Function()? f) => _onToken = f;
}

class Player {
  Player() {
    _frames = Timer.periodic(Duration(hours: 1), (_) => _listeners.forEach((f) => f()));
  }
  late final Timer _frames;
  final _listeners = <void Function()>[];
  void addListener(void Function() f) => _listeners.add(f);
  void removeListener(void Function() f) => _listeners.remove(f);
  void dispose() => _frames.cancel();
}

class Heartbeat {
  Heartbeat() {
    _timer = Timer.periodic(Duration(hours: 1), (_) => beats++);
  }
  late final Timer _timer;
  var beats = 0;
  void stopBeating() => _timer.cancel();
}

class Throttle {
  static final _calls = <int, void Function()>{};
  static void run(int tag, void Function() f) => _calls[tag] = f;
  static void cancel(int tag) => _calls.remove(tag);
}
