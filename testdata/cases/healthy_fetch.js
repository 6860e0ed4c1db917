// Right answer: healthy. Node's fetch empties its queue of done requests every 256, and keeps
// the timings of 250.
// node healthy_fetch.js FOLDER [REQUESTS_A_ROUND]
const v8 = require('v8');
const [folder, perRound = 100] = process.argv.slice(2);
const server = require('http').createServer((_, response) => response.end('ok'));

async function round() {
  for (let i = 0; i < perRound; i++) await (await fetch('http://127.0.0.1:' + server.address().port)).text();
}

server.listen(0, '127.0.0.1', async () => {
  await round();
  for (let r = 1; r <= 3; r++) {
    await round();
    await new Promise((done) => setTimeout(done, 30));
    v8.writeHeapSnapshot(`${folder}/r${r}.heapsnapshot`);
  }
  process.exit(0);
});
