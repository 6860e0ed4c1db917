// An app as Android runs one: an engine in the background, and then the one with the widgets. Both
// isolates are called main. With the argument "headless", neither has widgets.
//
// It writes a port into the file "port". A request to that stands for the user's finger.
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';

import 'package:flutter/src/widgets/binding.dart';

final onLogout = <void Function()>[];

class HomeRoute extends Route {}

class HomeState extends State {}

class ChatRoute extends Route {}

class ChatState extends State {
  ChatState() {
    onLogout.add(_clear);
  }

  void _clear() => print(hashCode);
}

Future<void> main(List<String> args) async {
  WidgetsBinding.ensureInitialized();
  if (!args.contains('foreground')) {
    ReceivePort();
    await Isolate.spawnUri(Platform.script, [...args, 'foreground'], null, debugName: 'main');
    return;
  }
  final navigator = args.contains('headless') ? NavigatorState() : runApp();
  navigator.push(HomeRoute(), HomeState());
  final server = await HttpServer.bind('127.0.0.1', 0);
  server.listen((request) async {
    for (final gesture in request.uri.pathSegments) {
      if (gesture == 'open') navigator.push(ChatRoute(), ChatState());
      if (gesture == 'back') navigator.pop();
      if (gesture == 'post') postEvent('heapsh.round', {});
    }
    await request.response.close();
    if (request.uri.path == '/restart') Isolate.exit();
  });
  File('port').writeAsStringSync('${server.port}');
  print('flutter: ready');
}
