// Keeps JSON text in ropes, as a StringBuffer of dart2js does. Only trace is a list of bytes.
//
//   node pieces.js OUT_FILE
function spell(key, element) {
  let text = `{"note":"${'long before the list '.repeat(100)}","${key}":[`;
  for (let i = 0; i < 100000; i++) text = text + element(i) + ',';
  return text;
}

globalThis.trace = spell('traceBinary', (i) => (i * 7) % 256);
globalThis.samples = spell('samples', (i) => 1000 + i);
globalThis.labels = spell('labels', (i) => `"${i % 200}"`);
require('v8').writeHeapSnapshot(process.argv[2]);
