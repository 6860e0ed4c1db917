// Small-object waste in Row, and near misses of each kind in Lean. small.js is the same in JavaScript.
//
//   dart small.dart OUT_FILE
import 'dart:developer';

class Unit {
  Unit(int number) : name = 'unit ${number % 10}';
  final String name;
}

class Row {
  Row(int number)
      : unit = Unit(number),
        tags = number % 10 == 0 ? ['tag $number'] : [],
        note = number % 100 == 0 ? 'note $number' : null,
        label = 'row $number';
  final Unit unit;
  final List<String> tags;
  final String? note;
  final String label;
}

class Lean {
  Lean(int number)
      : tags = number % 10 == 0 ? ['tag $number'] : const [],
        note = number % 5 == 0 ? 'note $number' : null,
        label = 'lean $number';
  final List<String> tags;
  final String? note;
  final String label;
}

final rows = <Row>[];
final leans = <Lean>[];

void main(List<String> args) {
  for (var i = 0; i < 20000; i++) {
    rows.add(Row(i));
    leans.add(Lean(i));
  }
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
