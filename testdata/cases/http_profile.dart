// With DevTools' network recording on, dart:io keeps every body. The app has no leak.
// Right answer: HttpProfiler._profile, the SDK's record for DevTools. Fix: turn the recording off.
// A second argument runs the fixed program.
import 'dart:developer';
import 'dart:io';
import 'dart:typed_data';

final client = HttpClient();

Future<void> main(List<String> args) async {
  // DevTools does this when it attaches.
  HttpClient.enableTimelineLogging = args.length == 1;
  final server = await HttpServer.bind(InternetAddress.loopbackIPv4, 0);
  server.listen((request) => (request.response..add(Uint8List(60000))).close());
  for (var round = 1; round <= 3; round++) {
    for (var i = 0; i < 10; i++) {
      final request = await client.get(server.address.address, server.port, '/');
      await (await request.close()).drain<void>();
    }
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
  exit(0);
}
