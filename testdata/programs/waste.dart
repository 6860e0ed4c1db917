// Wastes memory in every way that suspects knows, each under a static that is
// named after the finding. With "near" it does the same things the right way.
//
//   dart waste.dart hit|near|idle OUT.heapsnapshot
import 'dart:async';
import 'dart:convert';
import 'dart:developer';
import 'dart:io';
import 'dart:typed_data';

const mega = 1000 * 1000;

// These have the private fields of Flutter's State and Element.
enum _ElementLifecycle { active, defunct }

class Element {
  _ElementLifecycle _lifecycleState = _ElementLifecycle.active;
  final picture = Uint8List(600 * 1000);
}

class State {
  Object? _widget = Object();
  Element? _element;
}

class PageState extends State {
  final picture = Uint8List(600 * 1000);
}

class Record {
  Record(this.number);
  final int number;
}

Object? accumulation, giantObject, giantList, bytesAsJson, bytesAsInts, pinnedBuffer;
Object? spareList, spareMap, spareBuilder, stringBuffer, duplicateStrings, longDuplicates;
Object? listenerPile, subscriptionPile, suspendedCalls, bufferedEvents, unusedCapture;
Object? unmountedState, unmountedElement, sink;

Uint8List noise(int length) => Uint8List.fromList([for (var i = 0; i < length; i++) i * 7]);

void Function([Object?]) holding(int bytes) {
  final buffer = Uint8List(bytes);
  return ([_]) => sink = buffer;
}

Future<void> waitFor(Future<void> future) async {
  final buffer = Uint8List(40000);
  await future;
  sink = buffer.length;
}

Object Function() sharingAScope(bool idle) {
  final large = Uint8List(2 * mega);
  final small = Record(1);
  sink = (() => large.length)();
  return idle ? () => small : () => [small, large];
}

void data(bool hit) {
  accumulation = [for (var i = 0; i < (hit ? 100000 : 20000); i++) Record(i)];
  giantObject = Uint8List(hit ? 2 * mega : 900 * 1000);
  giantList = List<Object?>.filled(hit ? 200000 : 100000, null);
  bytesAsJson = jsonEncode({'data': hit ? noise(400000) : [for (var i = 0; i < 200000; i++) i * 37]});
  bytesAsInts = [for (var i = 0; i < 250000; i++) hit ? i % 256 : i % 1000];
  pinnedBuffer = Uint8List.sublistView(Uint8List(3 * mega), 0, hit ? 1000 : 2 * mega);
  stringBuffer = StringBuffer()..writeAll([for (var i = 0; i < (hit ? 300000 : 1000); i++) 'line $i']);
  duplicateStrings = [for (var i = 0; i < 40000; i++) 'a string that is said again ${hit ? i % 3 : i}'];
  longDuplicates = [for (var i = 0; i < 3; i++) 'x' * (600000 + (hit ? 0 : i))];
}

void capacity(bool hit) {
  // Growth by doubling has left room for a million, of which removing keeps most.
  final list = <Object?>[];
  for (var i = 0; i < 600000; i++) list.add(list);
  while (hit && list.length > 310000) list.removeLast();
  spareList = list;
  final map = {for (var i = 0; i < 100000; i++) i: true};
  for (var i = 0; hit && i < 99000; i++) map.remove(i);
  spareMap = map;
  final builder = BytesBuilder()..add(Uint8List((1 << 20) + 1));
  if (!hit) builder.add(Uint8List(2 * mega));
  spareBuilder = builder;
}

void asynchrony(bool hit) {
  listenerPile = [for (var i = 0; i < (hit ? 50 : 5); i++) holding(hit ? 40000 : 400000)];
  final broadcast = subscriptionPile = StreamController<int>.broadcast();
  final completer = suspendedCalls = Completer<void>();
  for (var i = 0; i < 50; i++) {
    final subscription = broadcast.stream.listen(holding(40000));
    final timer = Timer(const Duration(hours: 1), holding(40000));
    waitFor(completer.future);
    if (!hit) {
      subscription.cancel();
      timer.cancel();
    }
  }
  if (!hit) completer.complete();
  final controller = bufferedEvents = StreamController<Uint8List>();
  if (!hit) controller.stream.listen((_) {});
  for (var i = 0; i < 50; i++) controller.add(Uint8List(40000));
  unusedCapture = sharingAScope(hit);
}

void widgets(bool hit) {
  unmountedState = [for (var i = 0; i < 2; i++) PageState().._element = hit ? null : Element()];
  unmountedElement = [
    for (var i = 0; i < 2; i++)
      Element().._lifecycleState = hit ? _ElementLifecycle.defunct : _ElementLifecycle.active,
  ];
}

Future<void> main(List<String> args) async {
  if (args[0] != 'idle') {
    for (final waste in [data, capacity, asynchrony, widgets]) waste(args[0] == 'hit');
  }
  await Future<void>.delayed(const Duration(milliseconds: 10));
  NativeRuntime.writeHeapSnapshotToFile(args[1]);
  exit(0);
}
