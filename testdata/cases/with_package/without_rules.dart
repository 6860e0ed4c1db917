// Pages register with a package that no rule describes, each in another way, and are disposed without undoing that.
// Right answer: one finding for each class that visit() makes, whose fix is what the second argument switches on.
// The connections and the jobs are healthy, though only their own callbacks keep them.
import 'dart:async';
import 'dart:developer';
import 'dart:io';
import 'package:kit/src/registries.dart';

late bool fixed;

class Prefs {
  final theme = Signal('dark');
}

class CartStore extends Store {}

final prefs = Prefs(), socket = Emitter(), cart = CartStore(), bus = EventBus();
final ticks = StreamController<int>.broadcast();

abstract class Page {
  bool _disposed = false;
  final rows = List.filled(100, 0);
  void init();
  void dispose() {
    _disposed = true;
  }
}

class ThemePage extends Page {
  late void Function() _cleanup;
  void init() {
    _cleanup = effect(() {
      rows[0] = prefs.theme.value.length;
    });
  }

  void dispose() {
    if (fixed) _cleanup();
    super.dispose();
  }
}

class TitlePage extends Page {
  void Function()? _kept;
  void init() {
    final end = effect(() {
      rows[0] = prefs.theme.value.length;
    });
    if (fixed) _kept = end;
  }

  void dispose() {
    _kept?.call();
    super.dispose();
  }
}

class ChatPage extends Page {
  void init() {
    socket.on('message', _onMessage);
  }

  void _onMessage(Object message) {}
  void dispose() {
    if (fixed) socket.off('message', _onMessage);
    super.dispose();
  }
}

class CartPage extends Page {
  void init() {
    cart.subscribe(_onCart);
  }

  void _onCart() {}
  void dispose() {
    if (fixed) cart.unsubscribe(_onCart);
    super.dispose();
  }
}

class StatusPage extends Page {
  Poller? _poller;
  void init() {
    _poller = Poller(() => rows[0]++);
  }

  void dispose() {
    if (fixed) _poller?.stop();
    super.dispose();
  }
}

class LoginPage extends Page {
  StreamSubscription<String>? _logins;
  void init() {
    _logins = bus.on<String>().listen((_) => rows[0]++);
  }

  void dispose() {
    if (fixed) _logins?.cancel();
    super.dispose();
  }
}

class ClockPage extends Page {
  void init() async {
    if (!fixed) await for (final tick in ticks.stream) rows[0] = tick;
  }
}

class FeedModel extends BaseViewModel {
  FeedModel() {
    track(ticks.stream);
  }
}

class Draft {
  final text = List.filled(300, 0);
}

class Connection {
  Connection(this.socket) {
    socket.listen(_onData);
    _beat = Timer.periodic(Duration(hours: 1), (_) => socket.add([0]));
  }
  final Socket socket;
  late Timer _beat;
  void _onData(List<int> data) {}
  void close() => _beat.cancel();
}

class Job {
  Future<void> run(Future<void> start) async {
    await start;
    print(this);
  }

  void dispose() {}
}

final gate = Completer<void>();
final clients = <Socket>[];
var drafts = 0;

@pragma('vm:never-inline')
void visit() {
  for (final page in [ThemePage(), TitlePage(), ChatPage(), CartPage(), StatusPage(), LoginPage(), ClockPage()]) {
    page
      ..init()
      ..dispose();
  }
  final feed = FeedModel();
  final key = 'draft${drafts++}';
  Locator.bind(key, Draft());
  if (fixed) {
    feed.dispose();
    Locator.unbind(key);
  }
}

Future<void> main(List<String> args) async {
  fixed = args.length > 1;
  final server = await ServerSocket.bind(InternetAddress.loopbackIPv4, 0);
  final accepted = StreamController<void>();
  server.listen((socket) {
    Connection(socket);
    accepted.add(null);
  });
  for (var i = 0; i < 6; i++) {
    clients.add(await Socket.connect(server.address, server.port));
    Job().run(gate.future);
  }
  await accepted.stream.take(6).drain<void>();
  for (var r = 1; r <= 3; r++) {
    visit();
    visit();
    await Future<void>.delayed(Duration.zero);
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
  exit(0);
}
