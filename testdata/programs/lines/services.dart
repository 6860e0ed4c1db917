import 'dart:async';
import 'dart:io';

class Feed {
  final _first = StreamController<int>.broadcast();
  final _second = StreamController<int>.broadcast();
  Stream<int> get news => _first.stream;
  Stream<int> get prices => _second.stream;
}

class Notifier {
  final _listeners = <void Function()>[];
  void addListener(void Function() listener) => _listeners.add(listener);
  void removeListener(void Function() listener) => _listeners.remove(listener);
}

class Registry {
  final _members = <Object>{};
  void enrol(Object member) => _members.add(member);
}

class Thumbnail {}

class Thumbnails {
  var _byId = <int, Thumbnail>{};

  Thumbnail load(int id) {
    final known = _byId[id];
    if (known != null) return known;
    return _byId[id] = Thumbnail(); // finds: Thumbnails._byId insertion
  }

  void clear() => _byId = {};
}

class Entry {}

/// Two places add to it.
class Journal {
  static final entries = <Entry>[]; // finds: Journal.entries declaration
  void note() => entries.add(Entry());
  void warn() => entries.add(Entry());
}

class Draft {}

final drafts = <Draft>[];

class Drafts {
  void keep() {
    drafts.add(Draft()); // finds: drafts insertion
  }

  List<Draft> fresh() {
    final drafts = <Draft>[];
    drafts.add(Draft());
    return drafts;
  }
}

final feed = Feed();
final registry = Registry();
final thumbnails = Thumbnails();
final cart = Notifier(), theme = Notifier();
final clock = Notifier();
final locale = Notifier();
final session = Notifier();
final network = Notifier();
final battery = Notifier();
final alarms = StreamController<int>.broadcast();
final player = Notifier();

/// The timers would keep the program running.
Never exitNow() => exit(0);
