// Requests to the evaluator. A synchronous one is sent by a thread that runs this file, while the caller waits.
"use strict";

const { appendFileSync } = require("fs");
const { MessageChannel, Worker, receiveMessageOnPort, workerData } = require("worker_threads");
const { send } = require("./connection.cjs");

// Read now, as the agent may clear its environment.
const BASE_URL = process.env.AGENT_EVAL_FUNCTIONS_URL;
const REPORTS_FILE = process.env.AGENT_EVAL_FUNCTIONS_REPORTS;
const SECONDS_TO_START = 30;
let thread;

/** Post `body` as JSON, and resolve to the answer. */
async function post(route, body) {
  return JSON.parse(await send(BASE_URL + route, JSON.stringify(body)));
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

/** Tell the evaluator that the hook is "loaded", or has "hooked" a tool. A file takes no thread to start. */
function report(kind, name) {
  try {
    appendFileSync(REPORTS_FILE, `${kind} ${name}\n`);
  } catch {
    try {
      postSync(`/${kind}`, { name });
    } catch {
      // No case is running, or else the evaluator stops it for want of this report.
    }
  }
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
      port.postMessage({ text: await send(BASE_URL + route, text) });
    } catch (error) {
      port.postMessage({ error: error.message });
    }
    wakeCaller();
  });
  wakeCaller();
}

if (require.main === module && workerData) serveThread(workerData);

module.exports = { BASE_URL, post, postSync, report, stopCase };
