// Listeners pile up under fifty events of one emitter.
// Right answer: the emitter keeps all 3,000 Jobs. Its table of events is not one listener.
const v8 = require('v8');
const { EventEmitter } = require('events');
globalThis.queue = new EventEmitter().setMaxListeners(0);
class Job {
  constructor(id) {
    this.steps = new Array(300).fill(id);
    globalThis.queue.on(`done-${id % 50}`, () => this.steps);
  }
}
for (let id = 0; id < 3000; id++) new Job(id);
v8.writeHeapSnapshot(`${process.argv[2]}/r3.heapsnapshot`);
