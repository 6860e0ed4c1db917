// Keeps objects of the SDK whose life is over in the statics ended…, and as many that
// are in use in the statics busy…. Also keeps closures of a mixin and an extension.
import 'dart:async';
import 'dart:developer';
import 'dart:io';

late Object endedTimer, firedTimer, endedSubscription, endedController, endedBroadcast, endedSink, endedFile, endedClient;
late Object busyTimer, busySubscription, busyController, busyBroadcast, busySink, busyFile, busyClient;
late Object ofMixin, ofExtension;

class Base {}

mixin Refreshing {
  void refresh() {}
}

class Feed extends Base with Refreshing {}

extension Shouting on Feed {
  void Function() get shouter => () => print(this);
}

Future<void> main(List<String> args) async {
  const hour = Duration(hours: 1);
  endedTimer = Timer.periodic(hour, (_) {})..cancel();
  firedTimer = Timer(Duration.zero, () {});
  busyTimer = Timer.periodic(hour, (_) {});

  final broadcast = busyBroadcast = StreamController<int>.broadcast();
  endedSubscription = broadcast.stream.listen(print)..cancel();
  busySubscription = broadcast.stream.listen(print);
  endedBroadcast = StreamController<int>.broadcast()..close();

  final controller = endedController = StreamController<int>()..stream.listen(print);
  await controller.close();
  busyController = StreamController<int>()..stream.listen(print);

  final sink = endedSink = File('${args[0]}.a').openWrite();
  await sink.close();
  busySink = File('${args[0]}.b').openWrite();
  endedFile = File('${args[0]}.a').openSync()..closeSync();
  busyFile = File('${args[0]}.a').openSync();
  endedClient = HttpClient()..close();
  busyClient = HttpClient();

  ofMixin = Feed().refresh;
  ofExtension = Feed().shouter;
  await Future<void>.delayed(const Duration(milliseconds: 10));
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  exit(0);
}
