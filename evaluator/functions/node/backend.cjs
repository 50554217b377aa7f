// Requests to the evaluator. A synchronous one is sent by a thread that runs this file, while the caller waits.
"use strict";

const { Agent, request } = require("http");
const { MessageChannel, Worker, receiveMessageOnPort, workerData } = require("worker_threads");

// Read now, as the agent may clear its environment.
const BASE_URL = process.env.AGENT_EVAL_FUNCTIONS_URL;
const SECONDS_TO_START = 30;
// An agent of our own takes no proxy.
const agent = new Agent({ keepAlive: true, timeout: 1000 });
let thread;

function send(route, text) {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
    const sent = request(BASE_URL + route, options, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("error", reject);
      response.on("end", () => {
        if (response.statusCode === 200) resolve(Buffer.concat(chunks).toString());
        else reject(new Error(`agent-eval's mock answered HTTP ${response.statusCode}`));
      });
    });
    sent.on("error", reject);
    sent.end(text);
  });
}

/** Post `body` as JSON, and resolve to the answer. */
async function post(route, body) {
  return JSON.parse(await send(route, JSON.stringify(body)));
}

/** Post `body` as JSON, and block until the answer is there. */
function postSync(route, body) {
  thread = thread || startThread();
  Atomics.store(thread.signal, 0, 0);
  thread.port.postMessage({ route, text: JSON.stringify(body) });
  while (Atomics.load(thread.signal, 0) === 0) Atomics.wait(thread.signal, 0, 0);
  const { text, error } = receiveMessageOnPort(thread.port).message;
  if (error !== undefined) throw new Error(error);
  return JSON.parse(text);
}

/** End the case as an error, and throw, so that the caller goes no further. */
function stopCase(message) {
  postSync("/problem", { message });
  throw new Error(`agent-eval: ${message}`);
}

function startThread() {
  const { port1, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(__filename, {
    env: { AGENT_EVAL_FUNCTIONS_URL: BASE_URL }, // Without NODE_OPTIONS, so nothing is preloaded.
    execArgv: [],
    workerData: { agentEvalPort: port2, signal },
    transferList: [port2],
  });
  worker.unref();
  if (Atomics.wait(signal, 0, 0, SECONDS_TO_START * 1000) === "timed-out") {
    throw new Error("agent-eval couldn't start a thread to reach its mock");
  }
  return { port: port1, signal };
}

function serveThread({ agentEvalPort: port, signal }) {
  function wakeCaller() {
    Atomics.store(signal, 0, 1);
    Atomics.notify(signal, 0);
  }
  port.on("message", async ({ route, text }) => {
    try {
      port.postMessage({ text: await send(route, text) });
    } catch (error) {
      port.postMessage({ error: error.message });
    }
    wakeCaller();
  });
  wakeCaller();
}

if (require.main === module && workerData) serveThread(workerData);

module.exports = { BASE_URL, post, postSync, stopCase };
