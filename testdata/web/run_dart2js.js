// Runs the output of dart compile js, which may call dumpHeap().
//
//   node run_dart2js.js PROGRAM OUT_FILE
const [program, out] = process.argv.slice(2);
globalThis.self = globalThis;
globalThis.dumpHeap = () => void require('v8').writeHeapSnapshot(out);
require(require('path').resolve(program));
