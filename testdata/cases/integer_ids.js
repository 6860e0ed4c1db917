// Right answer: `leaks --fail r1 r2 r3` exits 1 and blames `seen`, which gains integer ids in
// each round and never drops one. With "window" it drops the old ones, and is healthy.
// node integer_ids.js FOLDER [set|map|object|array|window] [IDS_A_ROUND]
const v8 = require('v8');
const [folder, kind = 'set', perRound = 10000] = process.argv.slice(2);
const seen = { set: new Set(), map: new Map(), object: {}, array: [], window: new Set() }[kind];
// Compared once: in the hot loop, a busy Node 20 has been seen to get the comparison wrong.
const [isMap, isObject, isArray, isWindow] = ['map', 'object', 'array', 'window'].map((name) => kind == name);
let id = 0;

function round() {
  for (let i = 0; i < perRound; i++, id++) {
    if (isMap) seen.set(id, 1);
    else if (isObject) seen[id * 7919 % 1e9] = true;
    else if (isArray) seen.push(id);
    else seen.add(id);
    if (isWindow) seen.delete(id - perRound / 2);
  }
}

round();
for (let r = 1; r <= 3; r++) {
  round();
  v8.writeHeapSnapshot(`${folder}/r${r}.heapsnapshot`);
}
globalThis.round = round;
