// Small-object waste in Row, and near misses of each kind in Lean. small.dart is the same in Dart.
//
//   node small.js OUT_FILE
const v8 = require('v8');

const text = (...parts) => parts.join(' ');
const noTags = [];

class Unit {
  constructor(number) {
    this.name = text('unit', number % 10);
  }
}

class Row {
  constructor(number) {
    this.unit = new Unit(number);
    this.tags = number % 10 === 0 ? [text('tag', number)] : [];
    this.note = number % 100 === 0 ? text('note', number) : null;
    this.label = text('row', number);
  }
}

class Lean {
  constructor(number) {
    this.tags = number % 10 === 0 ? [text('tag', number)] : noTags;
    this.note = number % 5 === 0 ? text('note', number) : null;
    this.label = text('lean', number);
  }
}

globalThis.rows = Array.from({length: 20000}, (_, i) => new Row(i));
globalThis.leans = Array.from({length: 20000}, (_, i) => new Lean(i));
v8.writeHeapSnapshot(process.argv[2]);
