// Classes that extend one another, and property names that are data. Each of those
// has "secret" in it.
//
//   node secrets.js OUT_FILE
class Screen {}
class Home extends Screen {
  constructor() {
    super();
    this.ownField = {};
  }
}
class Deep extends Home {}
class Unused {}
class Cache {}

function literal() {
  return { literalField: {} };
}

const token = (name) => ['sec', 'ret', name].join('');
const kept = [new Home(), new Deep(), literal(), new Cache(), Object.create(null), JSON.parse(`{"${token('parsed')}":{}}`)];
kept[2][token('added')] = {};
kept[2][Symbol(token('symbol'))] = {};
kept[2]['secret_in_code'] = {};
kept[2][411111111] = {};
kept[3][token('cached')] = {};
kept[4][token('bare')] = {};
globalThis[token('global')] = {};
Object.assign(globalThis, { kept, Unused, literal });
require('v8').writeHeapSnapshot(process.argv[2]);
