// Builds a heap of about MILLIONS million objects and dumps it. With a second
// file it changes a hundredth of the records and dumps the heap again.
//
//   dart heap.dart MILLIONS FIRST.heapsnapshot [SECOND.heapsnapshot]
//
// By objects, a third is a widget-like tree with parent links and closures, a
// third is records with maps and strings, a fifth is a randomly linked mesh, which
// is the worst case for caches, and a tenth is one long chain.
import 'dart:developer';
import 'dart:math';
import 'dart:typed_data';

class Widget {
  Widget(this.parent, int number) : label = 'widget-$number' {
    onTap = () => print(label);
    parent?.children.add(this);
  }

  final Widget? parent;
  final String label;
  final List<Widget> children = [];
  late final void Function() onTap;
}

class Record {
  Record(int number)
      : topic = 'topic ${number % 1000}',
        values = {'key': 'r$number', 'time': number / 2};

  final String topic;
  final Map<String, Object> values;
}

class Cell {
  Cell? north, east, west;
}

class Step {
  Step(this.previous);
  final Step? previous;
}

class App {
  static Widget? root;
  static Step? lastStep;
  static List<Cell> mesh = [];
  static Cell? cursor;
  static final records = <Record>[];
  static final bookmarks = <String, Record>{};
  static final images = <Uint8List>[];
}

void growTree(int widgets) {
  final level = [App.root = Widget(null, 0)];
  for (var number = 1; number < widgets; number++) {
    level.add(Widget(level[(number - 1) >> 2], number));
  }
}

void addRecords(int from, int to) {
  for (var number = from; number < to; number++) {
    App.records.add(Record(number));
    if (number & 3 == 0) App.bookmarks['bookmark/$number'] = App.records.last;
  }
}

void weaveMesh(int cells) {
  final dice = Random(7);
  final mesh = App.mesh = [for (var i = 0; i < cells; i++) Cell()];
  for (final cell in mesh) {
    cell.north = mesh[dice.nextInt(cells)];
    cell.east = mesh[dice.nextInt(cells)];
    cell.west = mesh[dice.nextInt(cells)];
  }
  App.cursor = mesh[cells >> 1];
}

void main(List<String> args) {
  int share(int percent) => (double.parse(args[0]) * 10000 * percent).round();
  growTree(share(7));
  addRecords(0, share(5));
  weaveMesh(share(20));
  for (var left = share(10); left > 0; left--) App.lastStep = Step(App.lastStep);
  App.images.addAll([for (var i = 0; i < 16; i++) Uint8List(1024 * 1024)]);
  NativeRuntime.writeHeapSnapshotToFile(args[1]);

  if (args.length > 2) {
    final changed = share(5) ~/ 100;
    App.records.removeRange(0, changed);
    addRecords(share(5), share(5) + changed);
    NativeRuntime.writeHeapSnapshotToFile(args[2]);
  }
}
