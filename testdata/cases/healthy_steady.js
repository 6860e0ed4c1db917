// Right answer: healthy, and three different snapshots, though they can have the same objects and references.
const v8 = require('v8');

function round() {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += [i, i][1];
  return sum;
}

round();
for (let r = 1; r <= 3; r++) {
  round();
  v8.writeHeapSnapshot(`${process.argv[2]}/r${r}.heapsnapshot`);
}
