// Right answer: healthy. After a response, Node keeps a timer for up to a second, to renew the text of its Date header.
// The first snapshot has none, and the others do.
const http = require('http');
const v8 = require('v8');

class Greeter {
  greet(response) {
    response.end('hello');
  }
}

const greeter = new Greeter();
const server = http.createServer((request, response) => {
  response.sendDate = request.url === '/dated';
  greeter.greet(response);
});

function get(path) {
  const options = { host: '127.0.0.1', port: server.address().port, path, agent: false };
  return new Promise((resolve) => http.get(options, (response) => response.resume().socket.on('close', resolve)));
}

async function awaitIdle() {
  while (await new Promise((resolve) => server.getConnections((error, count) => resolve(count)))) {
    await new Promise(setImmediate);
  }
  await new Promise(setImmediate);
}

server.listen(0, '127.0.0.1', async () => {
  for (let r = 0; r <= 3; r++) {
    await get(r > 1 ? '/dated' : '/');
    await awaitIdle();
    if (r > 0) v8.writeHeapSnapshot(`${process.argv[2]}/r${r}.heapsnapshot`);
  }
  server.close();
});
