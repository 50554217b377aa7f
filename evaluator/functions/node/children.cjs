// Keeps the hook in child processes and workers that are given an environment of their own.
"use strict";

const childProcess = require("node:child_process");
const { syncBuiltinESMExports } = require("node:module");
const threads = require("node:worker_threads");

function passHookOn(hookFile) {
  const { AGENT_EVAL_FUNCTIONS, AGENT_EVAL_FUNCTIONS_URL, AGENT_EVAL_FUNCTIONS_REPORTS } = process.env;

  function hookVariables(env) {
    const options = env.NODE_OPTIONS ?? "";
    const preload = `--require ${JSON.stringify(hookFile)}`;
    const NODE_OPTIONS = options.includes(hookFile) ? options : `${preload} ${options}`;
    return { NODE_OPTIONS, AGENT_EVAL_FUNCTIONS, AGENT_EVAL_FUNCTIONS_URL, AGENT_EVAL_FUNCTIONS_REPORTS };
  }

  function optionsWithHook(options) {
    const env = options?.env ?? process.env;
    return env === threads.SHARE_ENV ? options : { ...options, env: { ...env, ...hookVariables(env) } };
  }

  // Every asynchronous way to start a process ends here.
  const { spawn } = childProcess.ChildProcess.prototype;
  childProcess.ChildProcess.prototype.spawn = function (options) {
    const splitAtFirstEquals = (pair) => pair.split(/=([^]*)/);
    const env = Object.fromEntries((options.envPairs ?? []).map(splitAtFirstEquals));
    options.envPairs = Object.entries({ ...env, ...hookVariables(env) }).map((pair) => pair.join("="));
    return spawn.call(this, options);
  };

  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    const run = childProcess[name];
    childProcess[name] = (command, ...rest) => {
      const args = rest.filter(Array.isArray);
      const options = rest.find((value) => value && !Array.isArray(value));
      return run(command, ...args, optionsWithHook(options));
    };
  }

  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], subclass) {
      return Reflect.construct(Worker, [file, optionsWithHook(options)], subclass);
    },
  });
  syncBuiltinESMExports();
}

module.exports = { passHookOn };
