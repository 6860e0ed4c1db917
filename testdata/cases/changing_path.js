// Right answer: `leaks` blames `sessions`, which gains one in each round. In one snapshot a timer
// gives a shorter way to the scope that has it.
// node changing_path.js FOLDER ROUND_WITH_THE_TIMER
const v8 = require('v8');
const [folder, roundWithTimer] = process.argv.slice(2);

class Session {
  basket = new Array(2000).fill('empty');
}

function makeService() {
  const sessions = new Map();
  return {
    routes: { login: () => sessions.set(sessions.size, new Session()) },
    report: () => (globalThis.pending = setTimeout(() => console.log(sessions.size), 60000)),
  };
}

globalThis.app = { modules: { shop: { services: { accounts: makeService() } } } };
const service = () => globalThis.app.modules.shop.services.accounts;

service().routes.login();
for (let r = 1; r <= 3; r++) {
  service().routes.login();
  if (r === Number(roundWithTimer)) service().report();
  v8.writeHeapSnapshot(`${folder}/r${r}.heapsnapshot`);
  clearTimeout(globalThis.pending);
  globalThis.pending = undefined;
}
