// A program for the notes beside a snapshot. It does what its arguments say, prints
// "ready", and then runs until it is ended. It works on Dart 2.18 too.
// A comment that starts with @ names its line for the tests.
import 'dart:async';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

import 'package:noted/model.dart';

class Draft {}

// The VM then lists the script of the mixin under this library.
class Kept with Counting {}

late String folder;

/// Stays in its caller until a file appears, without ever being blocked for long.
void runUntil(String file) {
  while (!File('$folder/$file').existsSync()) {
    sleep(const Duration(milliseconds: 1));
  }
}

void exportData(String title) {
  final text = 'é' * 3000000; // @text
  final other = 'x' * 3000000;
  final rows = [for (var i = 0; i < 900; i++) Row(i)]; // @rows
  final few = [1, 2, 3];
  final alias = few;
  final twinA = List.filled(77, 0);
  final twinB = List.filled(77, 0);
  final index = {'a': 1, 'b': 2, 'c': 3, 'd': 4, 'e': 5};
  final bytes = Uint8List(4321);
  final draft = Draft();
  final shared = List.filled(555, 0);
  int size() => shared.length;
  print('ready');
  runUntil('drop');
  print([title, text, other, rows, few, alias, twinA, twinB, index, bytes, draft, size()].length);
}

/// Is nearly always the innermost call, whose locals the VM tells of most readily.
void spinning() {
  final draft = Draft();
  final numbers = List.filled(555, 0);
  print('ready');
  for (var turn = 1; turn % 10000000 != 0 || !File('$folder/drop').existsSync(); turn++) {
    numbers[turn % 555] = turn;
  }
  print([draft, numbers.length]);
}

/// Exchanges two lists all the time, so that a name from another moment is as often wrong as right.
void swapping() {
  var front = List.filled(1111, 0);
  var back = List.filled(2222, 0);
  print('ready');
  for (var turn = 0; turn >= 0; turn++) {
    final spare = front;
    front = back;
    back = spare;
    front[turn % 1000] = back.length;
  }
}

void fill() {
  for (var i = 0; i < 900; i++) {
    Store.main.add(Row(i)); // @fill
  }
  parseSome();
}

void parseSome() {
  for (var i = 0; i < 300; i++) {
    Store.main.add(Row.parse('$i')); // @parseSome
  }
}

final kept = <Kept>[];

void worker(SendPort started) {
  kept.add(Kept());
  started.send(null);
  Timer(const Duration(days: 1), () {});
}

void chatter(SendPort listener) {
  Timer.periodic(const Duration(milliseconds: 1), (timer) => listener.send([timer.tick]));
}

void spinInWorker(String folderOfOrders) {
  folder = folderOfOrders;
  Timer(const Duration(days: 1), () {});
  spinning();
  print('dropped');
}

Future<void> main(List<String> arguments) async {
  folder = arguments[1];
  Timer(const Duration(days: 1), () {});
  if (arguments[0] == 'idle' || arguments[0] == 'blocked') {
    final started = ReceivePort();
    await Isolate.spawn(worker, started.sendPort, debugName: 'cruncher');
    await started.first;
  }
  Store.main
    ..inherited.add(Tile())
    ..watcher = 2
    ..listen()
    ..callbacks.add(Store.main.countUp);
  switch (arguments[0]) {
    case 'export':
      exportData('a title');
      break;
    case 'spin':
      spinning();
      print('dropped');
      break;
    case 'spin-beside-worker':
      await Isolate.spawn(chatter, RawReceivePort((_) {}).sendPort);
      spinning();
      print('dropped');
      break;
    case 'spin-in-worker':
      await Isolate.spawn(spinInWorker, folder);
      break;
    case 'swap':
      swapping();
      break;
    case 'blocked':
      print('ready');
      sleep(const Duration(days: 1));
      break;
    case 'backlog':
    case 'numbers':
      final port = RawReceivePort((_) {});
      for (var i = 0; i < 11000; i++) {
        port.sendPort.send(arguments[0] == 'numbers' ? i : [i]);
      }
      exportData('behind');
      break;
    default:
      Store.main.add(Row(-1));
      print('ready');
      Timer.periodic(const Duration(milliseconds: 5), (timer) {
        if (File('$folder/fill').existsSync()) {
          timer.cancel();
          fill();
          print('filled');
        }
      });
  }
}
