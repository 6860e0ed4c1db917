// Values that are easy to misread: type arguments, a late field that was never set, a number beside
// the string that spells it, and the fields of records.
import 'dart:developer';

class Box<T> {
  T v;
  Box(this.v);
}

class IntBox extends Box<int> {
  IntBox(super.v);
}

// Its objects have the type arguments <List<A>, A, B>.
class Pair<A, B> extends Box<List<A>> {
  Pair(super.v);
}

// Its boxes share its own longer list of type arguments.
class Maker<X, Y> {
  Box<X> make(X x) => Box<X>(x);
}

class Late {
  late String name;
}

class Holder {
  Object v;
  Holder(this.v);
}

class Order {
  String id;
  Order(this.id);
}

final keep = <Object>[
  Box<int>(1),
  Box<int>(2),
  Maker<String, int>().make('1'),
  IntBox(3),
  Pair<int, String>([4]),
  Late(),
  Late()..name = 'x',
  Holder((a: 5, b: 'y')),
  Holder((6, z: 7, a: 8)),
  Order('7'),
  Order('8'),
];

void main(List<String> args) {
  print(keep.length);
  NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r3.heapsnapshot');
}
