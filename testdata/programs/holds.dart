// Holds one Payload in two ways, lets go of those that are named, and dumps the
// heap. Then it makes the VM collect, and prints whether the payload went.
//
//   dart holds.dart OUT.heapsnapshot [PATH...]
import 'dart:developer';
import 'dart:typed_data';

class Payload {}

class Screen {
  Screen(this.payload);
  final Payload payload;
}

class Navigator {
  static final screens = <String, Screen>{};
}

final listeners = <Object? Function()>[];
late WeakReference<Payload> witness;

@pragma('vm:never-inline')
void open() {
  final payload = Payload();
  witness = WeakReference(payload);
  Navigator.screens['home'] = Screen(payload);
  listeners.add(() => payload);
}

final ways = <String, void Function()>{
  'static Navigator.screens → ["home"] → Screen.payload': () => Navigator.screens.remove('home'),
  'static listeners → [0] → variable payload of the closure in open()': () => listeners.removeAt(0),
};

void main(List<String> args) {
  open();
  for (final path in args.skip(1)) ways[path]!();
  NativeRuntime.writeHeapSnapshotToFile(args[0]);

  // The barrier counts full collections. The first may have begun before the holds were cleared.
  final until = reachabilityBarrier + 2;
  final ballast = <Object>[];
  while (reachabilityBarrier < until) {
    ballast.add(Uint8List(1 << 20));
    if (ballast.length > 50) ballast.clear();
  }
  print(witness.target == null ? 'collected' : 'alive');
}
