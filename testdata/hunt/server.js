// A server with three leaks behind /login, and none behind any other path. It writes its port into
// the file that its argument names. A test mends a leak as in pages.dart.
const EventEmitter = require("node:events");
const fs = require("node:fs");
const http = require("node:http");

class Session {
  constructor(id) {
    this.id = id;
    this.basket = new Array(2000).fill("empty");
  }
}

const sessions = new Map();
const audit = [];
const settings = new EventEmitter().setMaxListeners(0);
let logins = 0;

function login(response) {
  const session = new Session(++logins);
  sessions.set(session.id, session);
  // It is still running when the client has its answer.
  setTimeout(() => {
    response.end();
    // FIX session: sessions.delete(session.id);
  }, 150);
}

const server = http.createServer((request, response) => {
  if (request.url === "/login") {
    audit.push({ who: request.headers.host, number: logins });
    // FIX audit: if (audit.length > 1) audit.shift();
    settings.on("change", () => request.destroy()); // LEAK listener
    response.end("welcome\n");
    login(response);
  } else {
    response.end("well\n");
  }
});
server.listen(0, "127.0.0.1", () => fs.writeFileSync(process.argv[2], `${server.address().port}`));
