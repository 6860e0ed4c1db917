// Right answer: Dialog and Link exist and have no objects, so a check of them passes. The Job holds
// a hundred each of Bytes, Map and Set. With "flutter" it has an object of that framework too.
class Dialog { title = 'Hello'; }
function Link() {}
class Cache { static entries = [1]; }
class Screen {}
class Home extends Screen {}
class Chunk extends Uint8Array {}
class Registry extends Map {}
class Tags extends Set {}
class StatefulElement {}

class Job {
  owner = null;
  screen = new Home();
  held = Array.from({ length: 100 }, () => [new Uint8Array(8), new Map(), new Set()]).flat();
}

globalThis.classes = { Dialog, Link, Cache, Chunk, Registry, Tags };
globalThis.app = { job: new Job(), root: process.argv[3] == 'flutter' && new StatefulElement() };
require('v8').writeHeapSnapshot(`${process.argv[2]}/r3.heapsnapshot`);
