// Each page is held in a way that the obvious advice, to keep and cancel what was registered, does not mend.
// Right answer: one finding for each class that visit() makes, whose fix is what the second argument switches on.
import 'dart:async';
import 'dart:developer';
import 'dart:io';
import 'package:kit/src/clients.dart';

late bool fixed;

final cache = Cache(maxEntries: fixed ? 1 : null), client = Client();
final ticks = StreamController<int>.broadcast(), prices = StreamController<int>.broadcast();
final places = StreamController<int>.broadcast(), news = StreamController<int>.broadcast();
final alerts = StreamController<int>.broadcast();

abstract class Page {
  bool _disposed = false;
  final rows = List.filled(100, 0);
  void init(int id);
  void undo() {}
  void dispose() {
    if (fixed) undo();
    _disposed = true;
  }
}

class TwicePage extends Page {
  StreamSubscription<int>? _ticks;
  void init(int id) => this..update()..update();
  void update() {
    if (fixed) _ticks?.cancel();
    _ticks = ticks.stream.listen((_) => rows[0]++);
  }

  void dispose() {
    _ticks?.cancel();
    super.dispose();
  }
}

class NewsPage extends Page {
  void init(int id) => this..build()..build();
  void build() {
    if (!fixed) news.stream.listen((_) => rows[0]++);
  }
}

class LatePage extends Page {
  StreamSubscription<int>? _alerts;
  void init(int id) async {
    await null;
    if (fixed && _disposed) return;
    _alerts = alerts.stream.listen((_) => rows[0]++);
  }

  void dispose() {
    _alerts?.cancel();
    super.dispose();
  }
}

class PricePage extends Page {
  final _all = <StreamSubscription<int>>[];
  void init(int id) => _all.add(prices.stream.where((p) => p > 0).listen((_) => rows[0]++));
  void undo() => _all.forEach((s) => s.cancel());
}

class Tracker {
  Tracker(this.onMove) {
    _places = places.stream.listen((_) => onMove());
  }
  final void Function() onMove;
  late final StreamSubscription<int> _places;
  void stop() => _places.cancel();
}

class MapPage extends Page {
  late final Tracker _tracker;
  void init(int id) => _tracker = Tracker(() => rows[0]++);
  void undo() => _tracker.stop();
}

class VideoPage extends Page {
  final _player = Player();
  void init(int id) => _player.addListener(_onFrame);
  void _onFrame() {}
  void undo() => _player.dispose();
}

class UploadPage extends Page {
  Interceptor? _kept;
  void init(int id) {
    final interceptor = Interceptor(() => rows[0]++);
    client.add(interceptor);
    if (fixed) _kept = interceptor;
  }

  void undo() => client.remove(_kept!);
}

class TokenPage extends Page {
  void init(int id) => client.onToken(() => rows[0]++);
  void undo() => client.onToken(null);
}

class SearchPage extends Page {
  late final int _tag;
  void init(int id) => Throttle.run(_tag = id, () => rows[0]++);
  void undo() => Throttle.cancel(_tag);
}

class Article {
  final words = List.filled(300, 0);
}

@pragma('vm:never-inline')
void visit(int id) {
  for (final page in [TwicePage(), NewsPage(), LatePage(), PricePage(), MapPage(), VideoPage(), UploadPage(), TokenPage(), SearchPage()]) {
    page
      ..init(id)
      ..dispose();
  }
  cache.put(id, Article());
  final heartbeat = Heartbeat();
  if (fixed) heartbeat.stopBeating();
}

Future<void> main(List<String> args) async {
  fixed = args.length > 1;
  for (var r = 1; r <= 3; r++) {
    visit(2 * r);
    visit(2 * r + 1);
    await Future<void>.delayed(Duration.zero);
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
  exit(0);
}
