// Opens a page in Chromium, and writes the snapshots r1 to r3. Before each, it calls the page's function work a few times.
const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');

module.exports = function runInTab(folder, chromium, repeats, html) {
  const page = path.join(folder, 'page.html');
  fs.writeFileSync(page, html);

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
      for (let i = 0; i < repeats; i++) await run(`work(${i})`);
      await pause(500);
      await call('HeapProfiler.collectGarbage');
      file = fs.openSync(`${folder}/r${r}.heapsnapshot`, 'w');
      await call('HeapProfiler.takeHeapSnapshot');
      fs.closeSync(file);
    }
    sessionId = undefined;
    call('Browser.close');
  })();
};
