// Replaces the bodies of a suite's functions in a Node process. NODE_OPTIONS loads it before the agent.
// This file, backend.cjs and connection.cjs must also run on an old Node, to say that it is too old.
"use strict";

const Module = require("module");
const { fileURLToPath } = require("url");
const backend = require("./backend.cjs");

function start() {
  const targets = JSON.parse(process.env.AGENT_EVAL_FUNCTIONS).filter((target) => target.language === "javascript");
  const { Exports } = require("./exports.cjs");
  const { Frameworks } = require("./frameworks.cjs");
  const { Coverage } = require("./coverage.cjs");
  const { HOOK } = require("./source.cjs");

  const inFiles = targets.filter((target) => target.file);
  const frameworks = new Frameworks(targets.filter((target) => !target.file).map((target) => target.tool));
  const exported = new Exports(inFiles, frameworks);
  const coverage = new Coverage(inFiles);
  Object.defineProperty(globalThis, HOOK, { value: { frameworks, exported } });
  require("./children.cjs").passHookOn(__filename);

  /** Return a module's source, as text if it may have changed. Most modules are left unread. */
  function rewrite(source, file) {
    if (frameworks.mayRewrite(file) || inFiles.some((target) => target.file === file)) {
      const text = typeof source === "string" ? source : new TextDecoder().decode(source);
      if (text.includes(HOOK)) return source; // Both hooks below can see one module.
      source = exported.rewrite(frameworks.rewrite(text, file), file);
    }
    coverage.noteLoaded(file);
    return source;
  }

  Module.registerHooks({
    load(url, context, nextLoad) {
      const loaded = nextLoad(url, context);
      if (!url.startsWith("file:") || loaded.source == null || ["json", "wasm", "addon"].includes(loaded.format)) {
        return loaded;
      }
      const source = rewrite(loaded.source, fileURLToPath(url));
      return source === loaded.source ? loaded : { ...loaded, source };
    },
  });

  // tsx and ts-node read CommonJS files themselves, past the hook above.
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, file, ...rest) {
    return compile.call(this, rewrite(source, file), file, ...rest);
  };
}

function otherRuntime() {
  if (process.versions.bun) return "Bun";
  if (process.versions.deno) return "Deno";
  return Module.registerHooks ? null : `Node ${process.versions.node}`;
}

if (process.env.AGENT_EVAL_FUNCTIONS) {
  const runtime = otherRuntime();
  if (runtime) {
    backend.stopCase(`"function" needs Node 22.15 or newer, and the agent runs on ${runtime}. Start it with a newer node`);
  }
  start();
}
