// Collections whose types the VM prints in its own way, a Queue that wraps around,
// and native memory that no object is charged with.
import 'dart:async';
import 'dart:collection';
import 'dart:developer';
import 'dart:ffi';

class A {}

class B {}

// These share the type arguments of the object that made them.
class Maker<X, Y, Z> {
  List<Object> make() => [<X>[], <X, Y>{}, <X>{}, Queue<X>(), Completer<X>().future, Expando<A>()];
}

final typed = <Object>[];
final wrapped = Queue<String?>();

final libc = DynamicLibrary.process();
final malloc = libc.lookupFunction<Pointer<Void> Function(Size), Pointer<Void> Function(int)>('malloc');
final finalizer = NativeFinalizer(libc.lookup('free'));

class Bitmap implements Finalizable {
  Bitmap() {
    finalizer.attach(this, malloc(8), externalSize: 4000000);
  }
}

final bitmaps = <Bitmap>[];

void main(List<String> args) {
  typed.addAll(Maker<A, B, A>().make());
  typed.addAll([
    <void Function()>[],
    <void Function(dynamic)>[],
    <int Function(String, [int?])>[],
    <void Function({required int a, B? b})>[],
    <void Function()?>[],
    <void Function(int) Function(List<void Function()>)>[],
    <String, void Function(int, int)>{},
    <(int, String)>[],
    <(int,)>[],
    <({int a, void Function(int) f})>[],
  ]);

  wrapped.addAll(['a', 'b', 'c', 'd', 'e', 'f']);
  for (var i = 0; i < 5; i++) {
    wrapped.removeFirst();
  }
  for (final element in ['g', null, 'i', 'j']) {
    wrapped.add(element);
  }

  bitmaps.addAll([Bitmap(), Bitmap(), Bitmap()]);
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
