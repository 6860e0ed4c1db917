// An app that does what the lines on its standard input say, and answers each with "done".
//
//   grow MEBIBYTES   holds that much more       drop            lets go of it
//   mark LABEL       posts heapsh.mark          snapshot NAME   posts heapsh.snapshot
//   spawn NAME       starts an isolate with a heap of its own, which holds a Stranger
//   debugger         calls debugger()           exit STATUS     calls exit()
//   link THOUSANDS   holds that many objects    work ROUNDS     encodes JSON, and prints the microseconds
//   return           lets main return           share NAME      starts an isolate on this heap, with 2 Blocks
import 'dart:convert';
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

class Block {
  final bytes = Uint8List(1 << 20);
}

class Stranger {}

class Link {
  Link(this.next);
  final Link? next;
}

class Store {
  static Link? chain;
  static final blocks = <Block>[];
  static Stranger? stranger;
}

void work(int rounds) {
  final clock = Stopwatch()..start();
  for (var round = 0; round < rounds; round++) {
    jsonDecode(jsonEncode([for (var i = 0; i < 1000; i++) {'id': i, 'name': 'event $i'}]));
  }
  print('worked ${clock.elapsedMicroseconds}');
}

void share(SendPort parent) {
  Store.blocks.addAll([Block(), Block()]);
  ReceivePort().listen((_) => print(Store.blocks));
  parent.send('ready');
}

Future<void> main(List<String> args, [SendPort? parent]) async {
  if (parent != null) {
    Store.stranger = Stranger();
    ReceivePort().listen((_) => print(Store.stranger));
    return parent.send('ready');
  }
  print('ready');
  await for (final line in stdin.transform(utf8.decoder).transform(const LineSplitter())) {
    final verb = line.split(' ').first, rest = line.substring(verb.length).trim();
    if (verb == 'return') break;
    if (verb == 'grow') Store.blocks.addAll(List.generate(int.parse(rest), (_) => Block()));
    if (verb == 'drop') Store.blocks.clear();
    if (verb == 'mark') postEvent('heapsh.mark', {'label': rest});
    if (verb == 'snapshot') postEvent('heapsh.snapshot', {'name': rest});
    if (verb == 'debugger') debugger();
    if (verb == 'exit') exit(int.parse(rest));
    if (verb == 'work') work(int.parse(rest));
    if (verb == 'link') {
      for (var i = int.parse(rest) * 1000; i > 0; i--) Store.chain = Link(Store.chain);
    }
    if (verb == 'spawn') {
      final port = ReceivePort();
      await Isolate.spawnUri(Platform.script, [], port.sendPort, debugName: rest);
      await port.first;
    }
    if (verb == 'share') {
      final port = ReceivePort();
      await Isolate.spawn(share, port.sendPort, debugName: rest);
      await port.first;
    }
    print('done');
  }
}
