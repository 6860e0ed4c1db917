// Each value has one hold, through its key. Node 20 leaves the key and the table out of the
// name of an entry's references if the value is a long string.
class Key {}
class Twin {}
class Value {}

function longText(letter, length) {
  return Buffer.alloc(length, letter).toString('latin1').toUpperCase();
}

function fill() {
  globalThis.cache.set(globalThis.keys[0], longText('a', 5e6));
  const shared = longText('b', 3e6);
  globalThis.cache.set(globalThis.keys[1], shared);
  globalThis.other.set(globalThis.keys[2], shared);
  globalThis.other.set(globalThis.keys[0], new Value());
}

globalThis.cache = new WeakMap();
globalThis.other = new WeakMap();
globalThis.keys = [new Key(), new Twin(), new Twin()];
fill();
setTimeout(() => require('v8').writeHeapSnapshot(`${process.argv[2]}/r3.heapsnapshot`), 10);
