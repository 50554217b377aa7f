// Posts to the evaluator on a plain socket. No proxy applies, and a call takes a quarter of the time of `http`.
"use strict";

const { connect } = require("net");

// A response's complete head. The groups are its status and the length of its body.
const HEAD = /^HTTP\/1\.1 (\d+)[^]*?\r\ncontent-length: (\d+)(?:\r\n[^\r]+)*\r\n\r\n/;
const idleSockets = [];

/** Post text, and resolve to the text of the answer. */
async function send(url, text) {
  const { host, hostname, port, pathname } = new URL(url);
  // An error also closes the socket, which `readResponse` notices.
  const socket = takeIdleSocket() || connect({ host: hostname, port, noDelay: true }).on("error", () => {});
  const head = `POST ${pathname} HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${Buffer.byteLength(text)}`;
  socket.ref().write(`${head}\r\n\r\n${text}`);
  const { status, body } = await readResponse(socket);
  idleSockets.push(socket.unref());
  if (status !== "200") throw new Error(`agent-eval's mock answered HTTP ${status}`);
  return body;
}

function takeIdleSocket() {
  while (idleSockets.length) {
    const socket = idleSockets.pop();
    if (socket.writable) return socket;
  }
  return undefined;
}

function readResponse(socket) {
  return new Promise((resolve, reject) => {
    const chunks = [];
    let size = 0;
    let head;
    function onData(chunk) {
      chunks.push(chunk);
      size += chunk.length;
      head = head || HEAD.exec(Buffer.concat(chunks).toString("latin1"));
      if (!head || size < head[0].length + Number(head[2])) return;
      socket.off("data", onData).off("close", onClose);
      resolve({ status: head[1], body: Buffer.concat(chunks).toString("utf8", head[0].length) });
    }
    function onClose() {
      reject(new Error("agent-eval's mock can't be reached, or its case has ended"));
    }
    socket.on("data", onData).on("close", onClose);
  });
}

module.exports = { send };
