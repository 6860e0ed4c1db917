// Every attempt makes its own AsyncLocalStorage, runs in it, and never disables it.
// Right answer: Node keeps every AsyncLocalStorage. Fix: disable(), or share one.
// A second argument runs the fixed program.
const v8 = require('v8');
const { AsyncLocalStorage } = require('async_hooks');

const isFixed = process.argv.length > 3;

class Attempt {
  owner = new AsyncLocalStorage();

  run() {
    return this.owner.run({ started: 1 }, async () => {
      await null;
    });
  }

  dispose() {
    if (isFixed) this.owner.disable();
  }
}

(async function main() {
  for (let round = 1; round <= 3; round++) {
    for (let i = 0; i < 200; i++) {
      const attempt = new Attempt();
      await attempt.run();
      attempt.dispose();
    }
    v8.writeHeapSnapshot(`${process.argv[2]}/r${round}.heapsnapshot`);
  }
})();
