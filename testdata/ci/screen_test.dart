// A test that opens and closes a screen a few times, and dumps the heap after
// each round for no-leaks.heapsh to judge. With "leak", dispose forgets its listener.
//
//   dart screen_test.dart OUT_FOLDER [leak]
import 'dart:developer';
import 'dart:typed_data';

class AppTheme {
  static final listeners = <void Function()>[];
}

class Screen {
  Screen() {
    AppTheme.listeners.add(repaint);
  }

  final pixels = Uint8List(200 * 1000);

  void repaint() => pixels.fillRange(0, pixels.length, 0);

  void dispose({required bool forget}) {
    if (!forget) AppTheme.listeners.remove(repaint);
  }
}

// A function of its own, so that no local of main still holds the screen.
@pragma('vm:never-inline')
void openAndClose(bool leak) => Screen().dispose(forget: leak);

void main(List<String> args) {
  // The first round also warms up whatever is set up once.
  for (final round in ['first', 'second', 'third']) {
    openAndClose(args.contains('leak'));
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/$round.heapsnapshot');
  }
}
