// A plain object serves as a map, and gets one key in each round. With "same", that key is the same.
// Right answer: sessions grows, though with so few keys it reads as an object with fields.
const v8 = require('v8');
class Session { data = new Array(300).fill(0); }
globalThis.sessions = {};
for (let round = 1; round <= 3; round++) {
  globalThis.sessions[`token-${process.argv[3] ?? round}`] = new Session();
  v8.writeHeapSnapshot(`${process.argv[2]}/r${round}.heapsnapshot`);
}
