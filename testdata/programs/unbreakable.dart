// References that no program can clear: a tear-off's to its receiver, and the VM's
// to a type.
//
//   dart unbreakable.dart OUT_FILE
import 'dart:developer';

class Popular {
  void notify() {}
}

class Listener {
  void notify() {}
}

class Model {
  final listeners = <void Function()>[];
}

Object? a, b, c, d, e, f, g;
Model? model, sameModel;
Type? type;

@pragma('vm:never-inline')
void build() {
  a = b = c = d = e = f = g = Popular().notify;
  model = sameModel = Model()..listeners.add(Listener().notify);
  type = Model;
}

void main(List<String> args) {
  build();
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
