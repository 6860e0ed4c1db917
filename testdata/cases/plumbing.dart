// Leaks that lie behind the SDK's plumbing. The second argument picks one, and with
// "-fixed" after it the same work is done without the leak.
import 'dart:async';
import 'dart:developer';
import 'dart:io';
import 'dart:typed_data';

class Payload {
  final bytes = Uint8List(20000);
}

class Cursor {
  static final finalizer = Finalizer<void Function()>((release) => release());
  final rows = Payload();

  Cursor(bool fixed) {
    finalizer.attach(this, fixed ? nothing : close);
  }

  static void nothing() {}
  void close() {}
}

class Jobs {
  static Zone zone = Zone.root;

  static void run(bool fixed) {
    zone = (fixed ? Zone.root : zone).fork(zoneValues: {#job: Payload()});
  }
}

class Inbox {
  static var next = Completer<Payload>();

  static Future<int> poll() async {
    final batch = await next.future;
    return await poll() + batch.bytes.length;
  }

  static Future<void> loop() async {
    while (true) {
      await next.future;
    }
  }

  static Future<void> deliver() async {
    final waiting = next;
    next = Completer();
    waiting.complete(Payload());
    await Future<void>.delayed(Duration.zero);
  }
}

class Connection {}

class Tracer {
  static final traces = Expando<List<Payload>>();
  static final connection = Connection();

  static void record(bool fixed) => (traces[fixed ? Connection() : connection] ??= []).add(Payload());
}

class Track {
  static final all = <Track>[];
  final Uint8List tag;

  Track(Uint8List file, bool fixed) : tag = fixed ? file.sublist(0, 16) : Uint8List.sublistView(file, 0, 16);
}

class Api {
  final answer = Payload();

  Future<void> fetch(int port, bool fixed) async {
    final client = HttpClient()..idleTimeout = Duration(hours: 1);
    client.badCertificateCallback = (_, _, _) => answer.bytes.isEmpty;
    final request = await client.get('127.0.0.1', port, '/');
    await (await request.close()).drain<void>();
    if (fixed) client.close();
  }
}

Future<void> main(List<String> args) async {
  final fixed = args[1].endsWith('-fixed');
  final leak = args[1].split('-').first;
  final server = leak == 'http' ? await HttpServer.bind('127.0.0.1', 0) : null;
  server?.listen((request) => request.response.close());
  if (leak == 'recursion') unawaited(fixed ? Inbox.loop() : Inbox.poll());
  for (var round = 1; round <= 3; round++) {
    for (var i = 0; i < 30; i++) {
      switch (leak) {
        case 'token':
          Cursor(fixed);
        case 'zones':
          Jobs.run(fixed);
        case 'recursion':
          await Inbox.deliver();
        case 'expando':
          Tracer.record(fixed);
        case 'view':
          Track.all.add(Track(Uint8List(20000), fixed));
        case 'http':
          await Api().fetch(server!.port, fixed);
      }
    }
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
  exit(0);
}
