// Every attempt makes its own AsyncLocalStorage, runs in it, and never disables it.
// Right answer: in Node 20, the list of storages keeps every one.
const v8 = require('v8');
const { AsyncLocalStorage } = require('async_hooks');

(async function main() {
  for (let r = 1; r <= 3; r++) {
    for (let i = 0; i < 500; i++) await new AsyncLocalStorage().run({ started: 1 }, async () => { await null; });
    v8.writeHeapSnapshot(`${process.argv[2]}/r${r}.heapsnapshot`);
  }
})();
