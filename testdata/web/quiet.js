// A near miss for each of the detectors of strings or, with "idle", nothing at all.
//
//   node quiet.js OUT_FILE [idle]
function fill(kept) {
  // A slice of a string that is wanted as a whole too.
  kept.text = new Array(2000).fill('t'.repeat(1000)).join('');
  kept.slice = kept.text.slice(100, 140);
  // A rope that has been read, and so is flat.
  kept.flattened = '';
  for (let i = 0; i < 80000; i++) kept.flattened += 'abcdefghijklmnop';
  Number(kept.flattened);
  // Many short ropes.
  kept.labels = Array.from({ length: 1000 }, (_, i) => 'a label of some length ' + i);
}

if (process.argv[3] !== 'idle') fill((globalThis.kept = {}));
setTimeout(() => require('v8').writeHeapSnapshot(process.argv[2]));
