// 1,000 orders whose values follow from their numbers. values.dart is the same in Dart.
//
//   node values.js OUT_FILE
const v8 = require('v8');

const Status = [Symbol('open'), Symbol('paid'), Symbol('closed')];

// Joining makes a flat string of its own, where + makes a rope.
const text = (...parts) => parts.join(' ');

class Customer {
  static greeting = text('dear', 'customer');

  constructor(name) {
    this.name = name;
  }
}

// Ten different ones, each built anew for a hundred orders.
class Address {
  constructor(number) {
    this.street = text('street', number % 10);
    this.lines = [text('floor', number % 5)];
  }
}

// Two that point to each other. There are four different pairs.
class Twin {
  constructor(label, other) {
    this.label = label;
    this.other = other;
  }
}

// They differ only in what a snapshot lacks.
class Scan {
  constructor(number) {
    this.pixels = new Uint8Array(256).fill(number);
  }
}

// They differ only past the start of a string.
class Essay {
  constructor(number) {
    this.text = text('x'.repeat(2000), number % 10);
  }
}

function mailer(recipient) {
  return function mail() {
    return recipient;
  };
}

function logger(line) {
  return function log() {
    return line;
  };
}

class Order {
  constructor(number, customer) {
    this.number = number;
    this.customer = customer;
    this.name = text('order', number);
    this.status = Status[number % 3];
    this.done = number % 4 === 0;
    this.items = ['item 0', 'item 1', 'item 2', 'item 3'].slice(0, number % 5);
    this.args = new Map([['ts', text('at', number % 7)]]);
    this.address = new Address(number);
    this.note = number % 100 === 0 ? 'urgent' : null;
    this.currency = 'EUR';
    this.onPaid = number < 300 ? mailer(text('mail', number % 2)) : logger(number);
  }
}

function twins(number) {
  const first = new Twin(text('left', number % 4), null);
  first.other = new Twin('right', first);
  return first;
}

function build() {
  const kept = [];
  const customers = Array.from({length: 20}, (_, i) => new Customer(text('customer', i)));
  for (let i = 0; i < 1000; i++) kept.push(new Order(i, customers[i % 20]));
  for (let i = 0; i < 100; i++) kept.push(twins(i));
  for (let i = 0; i < 10; i++) kept.push(new Scan(i), new Essay(i));
  return kept;
}

globalThis.kept = build();
v8.writeHeapSnapshot(process.argv[2]);
