// Four disposed Panels stay on a bus, beside one that is in use.
const path = require('node:path');
const v8 = require('node:v8');

class Disposable {
  disposed = false;
  dispose() {
    this.disposed = true;
  }
}

class Bus {
  handlers = [];
}

globalThis.bus = new Bus();

class Panel extends Disposable {
  constructor() {
    super();
    globalThis.bus.handlers.push(() => this.draw());
  }
  draw() {}
}

function visit() {
  new Panel().dispose();
}

for (let i = 0; i < 4; i++) visit();
new Panel();
setImmediate(() => v8.writeHeapSnapshot(path.join(process.argv[2], 'heap.heapsnapshot')));
