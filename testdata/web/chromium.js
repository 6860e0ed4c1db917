// Opens a page in headless Chromium, waits for its window.ready, and saves a heap snapshot.
//
//   node chromium.js CHROMIUM PAGE OUT_FILE
const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const http = require('http');
const os = require('os');
const path = require('path');

const [chromium, page, out] = process.argv.slice(2);
const types = { '.html': 'text/html; charset=utf-8', '.wasm': 'application/wasm' };

function serve(request, response) {
  const file = path.join(path.dirname(page), path.basename(request.url));
  fs.readFile(file, (error, data) => {
    response.writeHead(error ? 404 : 200, { 'content-type': types[path.extname(file)] ?? 'text/javascript' });
    response.end(data);
  });
}

// connect speaks the DevTools protocol over the browser's pipes, where a zero ends each message.
function connect(browser) {
  const waiting = new Map();
  let lastID = 0;
  let unread = '';
  browser.stdio[4].setEncoding('utf8').on('data', (data) => {
    const messages = (unread + data).split('\0');
    unread = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) {
      if (message.id) waiting.get(message.id)(message);
      else browser.emit(message.method, message.params);
    }
  });
  return async (method, params, sessionId) => {
    browser.stdio[3].write(JSON.stringify({ id: ++lastID, method, params, sessionId }) + '\0');
    const { result, error } = await new Promise((resolve) => waiting.set(lastID, resolve));
    if (error || result.exceptionDetails) throw new Error(`${method}: ${JSON.stringify(error ?? result)}`);
    return result;
  };
}

async function main() {
  const server = http.createServer(serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'heapsh'));
  const flags = [
    '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync', '--remote-debugging-pipe', `--user-data-dir=${profile}`,
  ];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const browser = spawn(chromium, flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const exited = once(browser, 'exit');
  const send = connect(browser);
  browser.on('Inspector.targetCrashed', () => {
    console.error('the page crashed');
    process.exitCode = 1;
    browser.kill();
  });
  exited.then(() => server.close());
  try {
    const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    await send('Page.enable', {}, sessionId);
    const loaded = once(browser, 'Page.loadEventFired');
    await send('Page.navigate', { url: `http://127.0.0.1:${server.address().port}/${path.basename(page)}` }, sessionId);
    await loaded;
    // Layout holds on to removed nodes until the next frame.
    const expression = 'ready.then(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))))';
    await send('Runtime.evaluate', { expression, awaitPromise: true }, sessionId);
    const file = fs.openSync(out, 'w');
    browser.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => fs.writeSync(file, chunk));
    await send('HeapProfiler.takeHeapSnapshot', {}, sessionId);
    fs.closeSync(file);
  } finally {
    send('Browser.close', {});
    await exited;
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

main();
