// Does the same work four times, and dumps the heap after each round. With
// "leak", a round leaves 50 sessions, 30 long strings, 20 map entries, 10 stream
// subscriptions and 1,000 numbers behind, among ten times as much that stays put
// or comes and goes.
//
//   dart rounds.dart leak|clean OUT_FOLDER
import 'dart:async';
import 'dart:collection';
import 'dart:developer';

class Session {
  Session(this.number);
  final int number;
}

class Fixture {
  Fixture(this.name);
  final String name;
}

class Scratch {}

class Registry {
  static final sessions = <Session>[];
  static final log = <String>[];
  static final answers = <String, List<String>>{};
  static final changes = StreamController<int>.broadcast();
  static final samples = Queue<int>();
}

final fixtures = <Fixture>[];
final documents = <String>[];
final table = <String, List<String>>{};
var scratch = <Object>[];

// The strings differ only past the 128 characters that a snapshot keeps.
String longText(int n) => '${'x' * 500}${n.toString().padLeft(8)}';

@pragma('vm:never-inline')
void setUp() {
  for (var i = 0; i < 500; i++) fixtures.add(Fixture('fixture $i'));
  for (var i = 0; i < 300; i++) documents.add(longText(i));
  for (var i = 0; i < 200; i++) table['row $i'] = ['cell $i'];
}

@pragma('vm:never-inline')
void round(int n, bool leak) {
  // What stays put also moves about: lists shift, and the map is rehashed.
  fixtures.add(fixtures.removeAt(0));
  documents.add(documents.removeAt(0));
  for (final key in table.keys.toList().reversed) table[key] = table.remove(key)!;
  scratch = [for (var i = 0; i < 500; i++) Scratch(), for (var i = 0; i < 300; i++) 'scratch $n $i'];

  for (var i = 0; i < 50; i++) Registry.sessions.insert(0, Session(i));
  for (var i = 0; i < 30; i++) Registry.log.add(longText(n * 1000 + i));
  for (var i = 0; i < 20; i++) Registry.answers['question $n $i'] = ['answer $n $i'];
  final subscriptions = [for (var i = 0; i < 10; i++) Registry.changes.stream.listen(print)];
  // This loop is hot enough for the optimising compiler, which copies the statics' declarations.
  for (var i = 0; i < 100000; i++) {
    if (Registry.log.isNotEmpty && i < 1000) Registry.samples.add(i);
  }
  if (!leak) {
    for (final subscription in subscriptions) subscription.cancel();
    Registry.samples.clear();
    Registry.sessions.clear();
    Registry.log.clear();
    Registry.answers.clear();
  }
}

void main(List<String> args) {
  setUp();
  for (final (n, name) in ['a', 'b', 'c', 'd'].indexed) {
    round(n, args[0] == 'leak');
    NativeRuntime.writeHeapSnapshotToFile('${args[1]}/$name.heapsnapshot');
  }
}
