// Calls functions with no framework and no model: directly, in child processes and in a worker.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import legacy from "./legacy.cjs";
import { Store, atImport, divide, refund } from "./orders.ts";

async function main() {
  const seen = [process.title, atImport, await new Store().apply({ id: 3 }), await legacy.ship(4), divide(6, 3)];
  await refund({ id: 2 }, { toolCallId: "1", messages: [] }).catch((error) => seen.push(error.message));
  try {
    divide(1, 0);
  } catch (error) {
    seen.push(error instanceof RangeError);
  }
  execFileSync(process.execPath, ["./legacy.cjs", "sync child"], { env: {} });
  await once(execFile(process.execPath, ["./legacy.cjs", "child"], { env: {} }), "exit");
  await once(new Worker("./legacy.cjs", { argv: ["worker"], env: {}, execArgv: [] }), "exit");
  console.log(JSON.stringify(seen));
}

main();
