// Each round opens and closes a page whose State leaves a timer behind.
// Right answer: with "short" and "delayed" the finding fails nothing. With "long" and "shared" it
// fails. With "restarted" one snapshot cannot tell, and only `leaks` fails.
import 'dart:async';
import 'dart:developer';
import 'dart:io';

import '../shop/flutter/widgets.dart';

late String mode;

class Page extends StatefulWidget {
  State createState() => PageState();
}

class PageState extends State {
  void initState() {
    switch (mode) {
      case 'short':
        Timer(Duration(seconds: 50), () => mounted);
      case 'delayed':
        load();
      case 'long':
        Timer(Duration(hours: 1), () => mounted);
      case 'shared': // Both closures hold the State through one context.
        Timer(Duration(seconds: 50), () => mounted);
        Timer.periodic(Duration(hours: 1), (_) => mounted);
      case 'restarted':
        poll();
    }
  }

  Future<bool> load() async {
    await Future.delayed(Duration(seconds: 50));
    return mounted;
  }

  void poll() => Timer(Duration(milliseconds: 5), poll);
}

void main(List<String> args) async {
  mode = args[1];
  for (var r = 1; r <= 3; r++) {
    Navigator.push(Page());
    Navigator.pop();
    await Future.delayed(Duration(milliseconds: 30));
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
  exit(0);
}
