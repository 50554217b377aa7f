// Tells the evaluator that the hook is in the agent's own process, and that no target escapes it.
// A launcher such as npm says nothing, so what it starts without the hook is noticed.
"use strict";

const { subscribe } = require("node:diagnostics_channel");
const { readFileSync, statSync } = require("node:fs");
const path = require("node:path");
const { BASE_URL, postSync, report } = require("./backend.cjs");

const CASE_PATH = new URL(BASE_URL).pathname.replace(/functions$/, "");
const NOT_A_MODEL = /^\/*(?:functions|backend|mcp)\b/;
// A quoted path that is relative or names a script, after a word that makes Node load it.
const LOADS = /\b(?:from|import)\s*\(?\s*|\b(?:require|Worker|URL|join|resolve|fork|spawn\w*|exec\w*)\([^;\n]{0,80}?/;
const QUOTED_PATH = /["'`](?:[\w -]+ )?(\.\.?\/[^"'`\s]{1,200}|\w[\w./-]{0,200}\.[cm]?[jt]sx?)["'` ]/;
const MENTIONED_PATH = new RegExp(`(?:${LOADS.source})${QUOTED_PATH.source}`, "g");
const EXTENSIONS = [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"];

class Coverage {
  constructor(targets) {
    this.targets = targets;
    this.files = new Set();
    this.isReported = false;
    this.isChecked = false;
    // Both are published before the request is sent.
    subscribe("undici:request:create", ({ request }) => this.beforeRequest(request.path));
    subscribe("http.client.request.created", ({ request }) => this.beforeRequest(request.path));
    process.once("exit", () => {
      if (!this.isReported && this.files.size && !this.missedTarget()) this.report();
    });
  }

  noteLoaded(file) {
    const isTarget = this.targets.some((target) => target.file === file);
    if (!isTarget && (file.includes("/node_modules/") || !path.isAbsolute(file))) return;
    this.files.add(file);
    if (this.targets.every((target) => this.files.has(target.file))) this.report();
  }

  /** Before the first request to the model, report the hook as loaded, or stop if a target escapes it. */
  beforeRequest(url) {
    const rest = String(url).split(CASE_PATH)[1];
    if (this.isChecked || rest === undefined || NOT_A_MODEL.test(rest)) return;
    const missed = this.missedTarget();
    if (!missed) {
      this.isChecked = true;
      this.report();
      return;
    }
    const file = path.relative(process.cwd(), missed.file);
    postSync("/problem", {
      message:
        `the agent asks the model without having loaded ${file}, so the function of ${missed.tool} isn't replaced. ` +
        `A bundled or compiled app runs a copy of that file. Start the agent from its sources, as in ` +
        `"npx tsx src/agent.ts", or name the file that Node loads`,
    });
    process.exit(1); // Or the request could still be answered while the case is being stopped.
  }

  report() {
    if (this.isReported) return;
    report("loaded", "javascript");
    this.isReported = true;
  }

  /** Find a target whose file isn't loaded, and isn't in reach of a later import, a worker or a child either. */
  missedTarget() {
    const missing = this.targets.filter((target) => !this.files.has(target.file));
    if (!missing.length) return undefined;
    const reached = new Set(this.files);
    for (const file of reached) {
      for (const mentioned of mentionedFiles(file)) reached.add(mentioned);
    }
    return missing.find((target) => !reached.has(target.file));
  }
}

function* mentionedFiles(file) {
  if (!isFile(file)) return;
  for (const [, mention] of readFileSync(file, "utf8").matchAll(MENTIONED_PATH)) {
    const exact = path.resolve(path.dirname(file), mention);
    const stem = exact.replace(/\.[cm]?jsx?$/, ""); // TypeScript imports "./db.ts" as "./db.js".
    const guesses = EXTENSIONS.flatMap((extension) => [stem + extension, `${exact}/index${extension}`]);
    const found = [exact, ...guesses].find((guess) => EXTENSIONS.includes(path.extname(guess)) && isFile(guess));
    if (found && !found.includes("/node_modules/")) yield found;
  }
}

function isFile(file) {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { Coverage };
