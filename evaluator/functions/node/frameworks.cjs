// Replaces the bodies of tools in the Vercel AI SDK, OpenAI Agents, LangChain and Mastra.
// A tool that these patches miss is never reported as hooked, so its case stops before the model answers.
"use strict";

const { report, stopCase } = require("./backend.cjs");
const { callMock } = require("./mocks.cjs");
const { HOOK, append, prepend } = require("./source.cjs");

// A patch applies to a file in `folder` whose source matches `declares`. Its code goes `first` or `last` in
// that file, and "$" there stands for the Frameworks object. A function is replaced first: it is hoisted, and
// CommonJS may export it at once.
const PATCHES = [
  { folder: "/ai/dist/", declares: /\bfunction generateText\(/, first: "generateText = $.vercel(generateText)" },
  { folder: "/ai/dist/", declares: /\bfunction streamText\(/, first: "streamText = $.vercel(streamText)" },
  { folder: "/@openai/agents-core/dist/tool.", declares: /\bfunction tool\(/, first: "tool = $.openAiTool(tool)" },
  { folder: "/@openai/agents-core/dist/agent.", declares: /\bclass Agent\b/, last: "$.openAiAgent(Agent)" },
  {
    folder: "/@langchain/core/dist/tools/index.",
    declares: /\b(?:class|var) StructuredTool\b/,
    last: "$.langChain(StructuredTool)",
  },
  { folder: "/@mastra/core/dist/", declares: /\bvar Tool ?= ?class\b/, last: "Tool = $.mastraTool(Tool)" },
  { folder: "/@mastra/core/dist/", declares: /\bvar CoreToolBuilder ?= ?class\b/, last: "$.mastraBuilder(CoreToolBuilder)" },
];
const PATCHED_FOLDER = new RegExp(PATCHES.map(({ folder }) => `/node_modules${folder}`).join("|"));

/** A tool's real body, and the suite's tool that answers in its place once `tool` is set. */
class Body {
  constructor(real, { readInput = (input) => input, shapeResult = (result) => result } = {}) {
    const body = this;
    this.tool = undefined;
    this.run = function (...values) {
      if (body.tool === undefined) return real.apply(this, values);
      const input = readInput(...values) ?? {};
      const args = typeof input === "object" && !Array.isArray(input) ? input : { input };
      return callMock(body.tool, args, () => real.apply(this, values)).then(shapeResult);
    };
  }
}

class Frameworks {
  constructor(names) {
    this.names = new Set(names);
    this.hooked = new Set();
    // By the function that a tool object holds, which may be the framework's wrapper with its validation.
    this.bodies = new WeakMap();
  }

  mayRewrite(file) {
    return PATCHED_FOLDER.test(file);
  }

  /** Rewrite a module, if it is one where a framework makes or runs its tools. */
  rewrite(source, file) {
    for (const { folder, declares, first, last } of PATCHES) {
      if (!file.includes(`/node_modules${folder}`) || !declares.test(source)) continue;
      const code = (first ?? last).replace("$", `globalThis.${HOOK}.frameworks`);
      source = first ? prepend(source, code) : append(source, code);
    }
    return source;
  }

  /** Let the suite's tool answer for a tool object of any framework. Return whether that could be done. */
  mockTool(object, tool) {
    const method = bodyMethod(object);
    if (!method) return false;
    let body = this.bodies.get(object[method]);
    if (!body) {
      body = new Body(object[method], bodyOptions(object, method));
      if (!Reflect.set(object, method, body.run)) return false;
      this.bodies.set(body.run, body);
    }
    body.tool = tool;
    return true;
  }

  /** Mock a tool if the suite has the name by which the model knows it. */
  mockByName(object, name) {
    if (!this.names.has(name)) {
      this.refuseMisspelling(object, name);
      return;
    }
    if (!this.mockTool(object, name)) {
      stopCase(
        `the tool ${name} has no "execute" that can be replaced: it has none, or it is frozen. ` +
          'Write "function: FILE:NAME" with the function that does its work',
      );
    }
    if (!this.hooked.has(name)) report("hooked", name);
    this.hooked.add(name);
  }

  /** Stop the case if the suite evidently means this tool, under a name that the model doesn't get. */
  refuseMisspelling(object, name) {
    const letters = (text) => String(text).toLowerCase().replace(/[-_ ]/g, "");
    for (const wanted of this.names) {
      const isMeant = letters(wanted) === letters(name) || wanted === object?.id;
      if (isMeant && !this.hooked.has(wanted)) {
        stopCase(
          `the suite has "function: true" for ${wanted}, but the model knows that tool as ${name}. ` +
            `Name it ${name} in "tools"`,
        );
      }
    }
  }

  vercel(generate) {
    return (options) => {
      for (const [name, object] of Object.entries(options?.tools ?? {})) this.mockByName(object, name);
      return generate(options);
    };
  }

  openAiTool(makeTool) {
    return (options) => {
      if (typeof options?.execute !== "function") return makeTool(options);
      const body = new Body(options.execute.bind(options));
      Object.defineProperty(body.run, "name", { value: options.execute.name });
      const made = makeTool({ ...options, execute: body.run });
      this.bodies.set(made.invoke, body);
      this.mockByName(made, made.name);
      return made;
    };
  }

  openAiAgent(Agent) {
    const frameworks = this;
    const { getAllTools } = Agent.prototype;
    Agent.prototype.getAllTools = async function (...values) {
      const tools = await getAllTools.apply(this, values);
      for (const object of tools.filter(({ type }) => type === "function")) frameworks.mockByName(object, object.name);
      return tools;
    };
  }

  langChain(StructuredTool) {
    const frameworks = this;
    const Base = new Proxy(Object.getPrototypeOf(StructuredTool), {
      construct(...values) {
        const object = Reflect.construct(...values);
        // A subclass names its tool only after this constructor.
        queueMicrotask(() => object.name && frameworks.mockByName(object, object.name));
        return object;
      },
    });
    Object.setPrototypeOf(StructuredTool, Base);
    const { call } = StructuredTool.prototype;
    StructuredTool.prototype.call = function (...values) {
      frameworks.mockByName(this, this.name);
      return call.apply(this, values);
    };
  }

  mastraTool(Tool) {
    return new Proxy(Tool, {
      construct: (_Tool, [options], subclass) => {
        if (typeof options?.execute !== "function") return Reflect.construct(Tool, [options], subclass);
        const body = new Body(options.execute);
        const made = Reflect.construct(Tool, [{ ...options, execute: body.run }], subclass);
        this.bodies.set(made.execute, body);
        // The model knows it by its key in an agent's `tools`. A workflow's step has only its id.
        if (this.names.has(made.id)) body.tool = made.id;
        return made;
      },
    });
  }

  mastraBuilder(CoreToolBuilder) {
    const frameworks = this;
    const { build } = CoreToolBuilder.prototype;
    CoreToolBuilder.prototype.build = function (...values) {
      frameworks.mockByName(this.originalTool, this.options.name);
      return build.apply(this, values);
    };
  }
}

/** Name the method of a tool object that holds or leads to its body. */
function bodyMethod(object) {
  const has = (method) => typeof object?.[method] === "function";
  if (has("_call") && object.lc_namespace) {
    return has("func") && object.constructor.lc_name().startsWith("Dynamic") ? "func" : "_call";
  }
  if (has("invoke") && object.type === "function") return "invoke";
  return has("execute") ? "execute" : undefined;
}

function bodyOptions(object, method) {
  if (method === "invoke") return { readInput: (_context, json) => JSON.parse(json || "{}") };
  if (object.responseFormat !== "content_and_artifact") return {};
  return { shapeResult: (result) => (Array.isArray(result) && result.length === 2 ? result : [result, undefined]) };
}

module.exports = { Frameworks };
