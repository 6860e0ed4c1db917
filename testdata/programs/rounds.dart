// Does the same work four times, and dumps the heap after each round. With
// "leak", a round leaves 50 sessions, 30 long strings and 20 map entries behind,
// among ten times as much that stays put or comes and goes.
//
//   dart rounds.dart leak|clean OUT_FOLDER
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
  if (!leak) {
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
