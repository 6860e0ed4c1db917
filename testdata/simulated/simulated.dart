// The program behind the three simulated snapshots in this folder. No VM wrote
// them: each is its heap on Dart 3.12, rewritten to the shapes of another VM.
//
//   simulated-aot           Frames and suspended calls have no Code and no pool.
//   simulated-early-dart-3  The root has no slices.
//   simulated-new-closures  A closure's context is its last reference.
//
// The first two were made before makeG was added.
import 'dart:developer';
import 'dart:typed_data';
import 'dart:async';

class InLocal {
  final b = Uint8List(3 << 20);
}

class InAwait {
  final b = Uint8List(2 << 20);
}

class InClosure {
  final b = Uint8List(1 << 20);
}

class InTear {
  void m() {}
}

class Box<T> {
  Object? Function() make(InClosure payload) =>
      () => <T>[].isEmpty ? payload : null;
}

class G<T> {
  final b = Uint8List(1 << 20);
  void m(T t) {
    print(<T>[t]);
  }
}

Object? Function() makeG<T>(InClosure2 payload) =>
    () => <T>[].isEmpty ? payload : null;

class InClosure2 {
  final b = Uint8List(1 << 20);
}

final cbs = <Object>[];
final c = Completer<void>();
Uint8List? view;
Future<void> waiter() async {
  final a = InAwait();
  await c.future;
  print(a);
}

@pragma('vm:never-inline')
void setup() {
  waiter();
  cbs.add(makeG<int>(InClosure2()));
  cbs.add(Box<int>().make(InClosure()));
  cbs.add(G<int>().m);
  view = Uint8List.sublistView(Uint8List(8 << 20), 0, 10);
}

@pragma('vm:never-inline')
void exportData(String p) {
  final l = InLocal();
  NativeRuntime.writeHeapSnapshotToFile(p);
  print(l.b.length);
}

void main(List<String> a) {
  setup();
  exportData(a[0]);
}
