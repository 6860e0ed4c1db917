// Puts a secret word and a secret number into every place where a V8 heap can hold one. No code spells either.
//
//   node planted.js FOLDER WORD NUMBER    writes r1 to r3.heapsnapshot
//
// As the script of a page that is called WORD-NUMBER.html, it also plants them in the document.
const inNode = typeof document === 'undefined';
const [word, digits] = inNode ? process.argv.slice(3) : location.pathname.slice(1, -'.html'.length).split('-');
const number = Number(digits);
const secret = (place) => [word, place].join('');
const ballast = () => new Array(30000).fill(0);

// Each place gets a Vault, which is large enough for a row of its own in any table.
class Vault {
  constructor(content) {
    this.content = content;
    this.ballast = ballast();
  }
}
class Registry {
  add(key) {
    this[key] = new Vault();
    return this;
  }
}
const heavy = (object) => Object.assign(object, { load: new Vault() });
const at = (collection, key) => Object.assign(collection, { [key]: new Vault() });

function values() {
  const long = secret('long').padEnd(2e6, 'x');
  const captured = secret('captured');
  return [
    secret('string'), long, secret('sliced').padEnd(2e6, 'y').slice(0, 40), secret('rope').padEnd(20, 'z') + long,
    JSON.stringify({ [secret('json')]: new Array(4e5).fill(12) }), Array.from({ length: 9000 }, () => secret('copy').padEnd(200, 'w').toLowerCase()),
    new String(secret('boxed')), new RegExp(secret('pattern')), Symbol(secret('symbol')), new Error(secret('error')),
    new URL(`http://localhost/${secret('url')}`), Promise.resolve(secret('result')), () => captured, heavy.bind(secret('bound'), number),
    new TextEncoder().encode(secret('bytes')), number, number + 0.5, BigInt(number), new Number(number), new Date(number), [number, {}],
  ];
}

function keys() {
  const many = {};
  for (let i = 0; i < 150; i++) many[secret(`many${i}`)] = i ? {} : new Vault();
  const weakKey = { [Symbol.toStringTag]: secret('weak') };
  return [
    new Map([[secret('key'), new Vault()], [number, new Vault()]]), new Set([secret('member'), number]), weakKey, new WeakMap([[weakKey, new Vault()]]),
    at({}, secret('property')), at(Object.create(null), secret('bare')), at({}, Symbol(secret('symbolkey'))), many, { [secret('small')]: 1 },
    new Registry().add(secret('shared')), new Registry().add(secret('shared')), at(class Statics {}, secret('static')), at([], secret('named')),
    { get [secret('getter')]() { return 1; }, [secret('method')]() {} }, { [secret('builtin')]: Math.max },
    at([], number), at([], number + 4e9), at({}, number), at(new Map(), number), at(() => {}, number), at(new Registry(), number),
  ];
}

function classNames() {
  class Renamed {}
  Object.defineProperty(Renamed, 'name', { value: secret('renamed') });
  const Computed = { [secret('computed')]: class {} }[secret('computed')];
  return [
    heavy({ [Symbol.toStringTag]: secret('tag') }), heavy(Object.create({ [Symbol.toStringTag]: `${secret('inherited')} / x` })),
    heavy(new Renamed()), heavy(new Computed()), Renamed.bind(null),
  ];
}

function elements() {
  const element = (tag, attributes = {}) => {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = secret('text');
    return heavy(made);
  };
  const list = element('ul', { id: secret('id') });
  for (let i = 0; i < 8000; i++) list.append(document.createElement('li'));
  const script = (src) => document.body.append(Object.assign(document.createElement('script'), { src }));
  script(`data:text/javascript,kept.push(heavy(new class InURL {}))//${secret('data')}`);
  script(`${secret('folder')}/outer.js?${secret('query')}/outer.js`);
  document.title = secret('title');
  history.pushState({}, '', `#${secret('fragment')}`);
  document.body.append(element('input', { name: secret('name'), value: digits }));
  return [
    list, element('div', { [`data-${secret('attribute')}`]: secret('value') }), element(secret('element')),
    element('a', { title: `a / b :: ${secret('title')}` }), document.createComment(secret('comment')),
  ];
}

globalThis.kept = [...values(), ...keys(), ...classNames()].map((content) => new Vault(content));
globalThis[secret('global')] = new Vault();
globalThis[secret('alias')] = Math.min;
globalThis[number] = new Vault();

// These grow below a property, a class and an index that are secret.
globalThis.growing = {
  byProperty: Object.assign(new Registry(), { [secret('leak')]: [], [secret('other')]: [] }),
  byClass: { [Symbol.toStringTag]: secret('holder'), pile: [] },
  byIndex: Object.assign([], { [number]: [] }),
};

function grow() {
  for (const pile of Object.values(growing).flatMap(Object.values)) {
    for (let i = 0; i < 20; i++) pile.push(new Vault(secret('grown')));
  }
}

if (inNode) {
  for (let round = 1; round <= 3; round++) {
    grow();
    require('v8').writeHeapSnapshot(`${process.argv[2]}/r${round}.heapsnapshot`);
  }
} else {
  kept.push(...elements().map((content) => new Vault(content)));
  globalThis.ready = new Promise((resolve) => addEventListener('load', resolve));
}
