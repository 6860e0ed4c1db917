// For watch: a quick spike lies between two stretches of work that allocate nothing.
// Right answer: big() allocated 190 MiB, and static cache keeps it.
import 'dart:typed_data';

final cache = <Uint8List>[];

void big() {
  for (var i = 0; i < 200; i++) cache.add(Uint8List(1000000));
}

int busy() {
  var sum = 0;
  final clock = Stopwatch()..start();
  while (clock.elapsedMilliseconds < 40) sum += 1;
  return sum;
}

Future<void> main() async {
  await Future.delayed(Duration(milliseconds: 300));
  busy();
  big();
  busy();
  await Future.delayed(Duration(seconds: 1));
}
