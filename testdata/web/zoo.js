// One of each thing that V8 has its own way to hold. It runs in Node and in a page.
//
//   node zoo.js OUT_FILE
const inNode = typeof process === 'object';

class Payload {
  constructor(label) {
    this.label = label;
  }
}

class Registry {
  static instance = new Payload('static');
}

// Joining makes a flat string, where repeat and + make ropes.
const flat = (char, length) => new Array(length / 1000).fill(char.repeat(1000)).join('');

function makeCounter() {
  const outer = new Payload('outer');
  return function makeInner() {
    const inner = new Payload('inner');
    return function counter() {
      return [outer, inner];
    };
  };
}

async function waitForever(gate) {
  const local = new Payload('suspended');
  await gate;
  return local;
}

function fill(zoo) {
  zoo.list = [new Payload('first'), 7, new Payload('third')];
  zoo.sparse = [];
  zoo.sparse[5000000] = new Payload('sparse');
  zoo.numbers = Array.from({ length: 1000 }, (_, i) => i + 0.5);
  zoo.map = new Map([
    ['name', new Payload('by name')],
    [7, new Payload('by number')],
    ['count', 3],
    ['gone', new Payload('deleted')],
    [new Payload('key'), new Payload('by object')],
  ]);
  zoo.map.delete('gone');
  zoo.set = new Set([new Payload('member'), 'word']);
  zoo.dictionary = { gone: 1, kept: new Payload('in dictionary') };
  delete zoo.dictionary.gone;
  zoo.key = new Payload('weak key');
  zoo.weakMap = new WeakMap([[zoo.key, new Payload('weak value')]]);
  zoo.weakTarget = new Payload('weak target');
  zoo.weakRef = new WeakRef(zoo.weakTarget);
  zoo.counter = makeCounter()();
  zoo.bound = function greet() {}.bind(new Payload('receiver'), new Payload('argument'));
  zoo.gate = new Promise(() => {});
  waitForever(zoo.gate);
  zoo.view = new Uint16Array(new ArrayBuffer(3000000), 0, 8);
  zoo.slice = flat('s', 2000000).slice(100, 140);
  zoo.greeting = ['Hello from the ', 'other side, é€😀'].reduce((a, b) => a + b);
  zoo.rope = '';
  for (let i = 0; i < (inNode ? 40000 : 400); i++) zoo.rope += 'abcdefghijklmnop'[i % 16];
}

globalThis.zoo = { Registry };
fill(globalThis.zoo);
if (inNode) {
  // A WeakRef holds its target until the end of the job that made it.
  setTimeout(() => require('v8').writeHeapSnapshot(process.argv[2]));
}
