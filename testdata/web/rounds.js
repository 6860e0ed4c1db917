// Dumps the heap after each of three rounds. Each leaks a number of sessions, and
// makes ten times as many that it drops in the next.
//
//   node rounds.js LEAKED_PER_ROUND OUT_PREFIX
class Session {
  constructor(id) {
    this.id = id;
    this.history = new Array(500).fill(id);
  }
}

class Request extends Session {}

const [leaked, prefix] = [Number(process.argv[2]), process.argv[3]];
globalThis.sessions = new Map();

function work(round) {
  globalThis.recent = Array.from({ length: 3000 }, (_, i) => new Request(i));
  for (let i = 0; i < leaked; i++) sessions.set(`${round}-${i}`, new Session(i));
}

for (const round of [1, 2, 3]) {
  work(round);
  require('v8').writeHeapSnapshot(`${prefix}${round}.heapsnapshot`);
}
