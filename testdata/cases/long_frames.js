// A page whose frames are slow. A closure holds `performance`, as React's scheduler does.
// Right answer: no finding, since the browser's buffers of entries are bounded. With "marks" the
// page adds entries of its own, and with "nodes" it appends to its DOM: both leak.
// node long_frames.js FOLDER CHROMIUM [marks|nodes]
const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');

const [folder, chromium, leak] = process.argv.slice(2);
const page = path.join(folder, 'page.html');
fs.writeFileSync(page, `<!doctype html><body><div id="top"></div><main><ul></ul></main><script>
const now = ((clock) => function now() { return clock.now(); })(performance);
const main = document.querySelector('main');
function work(i) {
  document.getElementById('top').style.height = i % 2 * 200 + 'px';
  if (${leak == 'marks'}) performance.mark('work');
  if (${leak == 'nodes'}) main.firstChild.append(document.createElement('li'));
  setTimeout(() => { const end = now() + 70; while (now() < end); });
  return new Promise((done) => setTimeout(() => requestAnimationFrame(done), 20));
}
</script>`);

const browser = spawn(chromium, [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND', '--remote-debugging-pipe', `--user-data-dir=${folder}/profile`,
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), 'about:blank',
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });

const waiting = new Map();
let lastId = 0, unread = '', file, sessionId;
browser.stdio[4].setEncoding('utf8').on('data', (data) => {
  const texts = (unread + data).split('\0');
  unread = texts.pop();
  for (const message of texts.map((text) => JSON.parse(text))) {
    if (message.id) waiting.get(message.id)(message.result);
    else if (message.params?.chunk) fs.writeSync(file, message.params.chunk);
  }
});
const call = (method, params) => new Promise((done) => {
  waiting.set(++lastId, done);
  browser.stdio[3].write(JSON.stringify({ id: lastId, method, params, sessionId }) + '\0');
});
const run = (expression) => call('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });
const pause = (millis) => new Promise((done) => setTimeout(done, millis));

(async () => {
  const { targetId } = await call('Target.createTarget', { url: 'file://' + page });
  ({ sessionId } = await call('Target.attachToTarget', { targetId, flatten: true }));
  while ((await run('typeof work'))?.result.value !== 'function') await pause(100);
  for (let r = 1; r <= 3; r++) {
    for (let i = 0; i < 8; i++) await run(`work(${i})`);
    await pause(500);
    await call('HeapProfiler.collectGarbage');
    file = fs.openSync(`${folder}/r${r}.heapsnapshot`, 'w');
    await call('HeapProfiler.takeHeapSnapshot');
    fs.closeSync(file);
  }
  sessionId = undefined;
  call('Browser.close');
})();
