// first -> a -> b -> t <-> u <- other, the last by a longer way.
// Right answer: the Node that has the Marker has two holds, static first and static other.
import 'dart:developer';

class Node {
  Node? next;
  Object? payload;
}

class Marker {}

class Box {
  Object? v;
  Box(this.v);
}

Node? first;
Object? other;

@pragma('vm:never-inline')
void build() {
  final a = Node(), b = Node(), t = Node()..payload = Marker(), u = Node();
  a.next = b;
  b.next = t;
  t.next = u;
  u.next = t;
  first = a;
  other = Box(Box(Box(Box(Box(u)))));
}

void main(List<String> args) {
  build();
  NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r3.heapsnapshot');
}
