// Leaks whose lines are easy to get wrong. A comment "finds: WORD KIND" marks the line of the
// finding that has WORD in its subject or its culprit. It writes r1 to r3 into a folder.
const v8 = require('v8');
const { EventEmitter } = require('events');

const bus = new EventEmitter().setMaxListeners(0);
const other = new EventEmitter().setMaxListeners(0);
const quotes = /['"`(]/g;

class Widget {
  start() {
    // bus.on('change', () => this.draw());
    this.label = `bus.on('change', ${'() => this.draw()'.replace(quotes, '')})`;
    bus.on( // finds: Widget registration
      'change',
      () => this.draw(),
    );
  }

  draw() {}
}

class Chart {
  constructor() {
    this.handler = this.resize.bind(this);
  }

  start() {
    other.on('resize', this.handler); // finds: Chart registration
  }

  stop() {
    other.off('resize', this.handler);
  }

  resize() {}
}

class Clock {
  start() {
    const tick = () => this.ticks++
    setInterval(tick, 3_600_000) // finds: Clock registration
  }
}

class Row {}

class Table {
  constructor() {
    this.rows = [];
  }

  append() {
    this.rows.push(new Row()); // finds: Table.rows insertion
  }

  reset() {
    this.rows = [];
  }
}

class Reply {}

const replies = new Map();

function remember(id) {
  replies.set(id, new Reply()); // finds: replies insertion
}

globalThis.app = { table: new Table(), remember, bus, other };
for (let round = 1; round <= 3; round++) {
  for (let i = 0; i < 50; i++) {
    new Widget().start();
    new Chart().start();
    new Clock().start();
    app.table.append();
    app.remember(round * 100 + i);
  }
  v8.writeHeapSnapshot(`${process.argv[2]}/r${round}.heapsnapshot`);
}
process.exit(0);
