// Replaces the targets that are written FILE:NAME, where they are declared, so every caller gets the mock.
"use strict";

const { readFileSync } = require("node:fs");
const { relative } = require("node:path");
const { stopCase } = require("./backend.cjs");
const { callMock, callMockSync, namedArguments } = require("./mocks.cjs");
const { HOOK, append, parametersOf, prepend, topLevel } = require("./source.cjs");

const EXPORTED = `globalThis.${HOOK}.exported`;
const USES_PROMISES = /\.then\(|\bPromise\b|\bfetch\(|__awaiter\(|__async\(/;

class Exports {
  constructor(targets, frameworks) {
    this.targets = targets;
    this.frameworks = frameworks;
    // For each target, the mock of each real function. A mock maps to itself, so it is never wrapped again.
    this.mocks = targets.map(() => new WeakMap());
    const exported = this;
    targets.forEach((_target, index) => {
      // `const {[symbol]: name} = value` runs this getter, so the end of `value` needn't be found.
      Object.defineProperty(Object.prototype, Symbol.for(HOOK + index), {
        get() {
          return exported.replace(index, this);
        },
      });
    });
  }

  /** Rewrite a module, if it declares targets. */
  rewrite(source, file) {
    this.targets.forEach((target, index) => {
      if (target.file === file) source = rewriteDeclaration(source, target.name.split(".")[0], index);
    });
    return source;
  }

  /** Return what a declared name must hold: its mock, or its own object with the mock put in. */
  replace(index, value) {
    const member = this.targets[index].name.split(".")[1];
    if (!member) return this.mock(index, value);
    const owner = value.prototype && !Object.hasOwn(value, member) ? value.prototype : value;
    if (!Reflect.set(owner, member, this.mock(index, owner[member]))) this.refuse(index, "its object is frozen");
    return value;
  }

  /** Replace a CommonJS export as soon as the module assigns it, or assigns `module.exports`. */
  watch(index, module) {
    const name = this.targets[index].name.split(".")[0];
    const watchExports = (exports) => {
      const isReadOnly = Object.getOwnPropertyDescriptor(exports, name)?.configurable === false;
      if (isReadOnly) this.refuse(index, "it is read-only");
      onAssignment(exports, name, (value) => (value === undefined ? value : this.replace(index, value)));
      return exports;
    };
    onAssignment(module, "exports", watchExports);
  }

  /** Stop the case if a module has run, and never assigned the export that `watch` waited for. */
  requireExport(index, module) {
    const name = this.targets[index].name.split(".")[0];
    if (module?.exports[name] === undefined) {
      this.refuse(index, "its declaration wasn't found in the code that Node runs");
    }
  }

  mock(index, real) {
    const target = this.targets[index];
    if (typeof real === "function") {
      const mocks = this.mocks[index];
      if (!mocks.has(real)) {
        const mock = mockFunction(target, real);
        mocks.set(real, mock).set(mock, mock);
      }
      return mocks.get(real);
    }
    if (!this.frameworks.mockTool(real, target.tool)) {
      this.refuse(index, "it is neither a function nor a tool whose body can be replaced");
    }
    return real;
  }

  refuse(index, reason) {
    const { tool, file, name } = this.targets[index];
    stopCase(
      `${relative(process.cwd(), file)}:${name}, the function of ${tool}, can't be replaced: ${reason}. ` +
        "Name a function that is declared at the top level of its file",
    );
  }
}

/**
 * Rewrite the declaration of `name`, so that its value passes through `Exports.replace`.
 * It is a function, a variable or a class, or else it must be a CommonJS export.
 */
function rewriteDeclaration(source, name, index) {
  const code = topLevel(source);
  const word = `${name.replaceAll("$", "\\$")}(?![\\p{ID_Continue}$])`;
  const find = (pattern) => [...code.matchAll(new RegExp(pattern, "gu"))].at(-1); // Overloads come first.
  const splice = (match, text) => source.slice(0, match.index) + text + source.slice(match.index + match[0].length);

  const func = find(`\\b((?:async[ \\t]+)?function(?:\\s*\\*\\s*|\\s+))${word}`);
  const isExpression = func && /[=(,:?]$/.test(code.slice(0, func.index).trimEnd());
  if (func && !isExpression) {
    // The stand-in is hoisted as the original was, so even a circular import gets the mock.
    const real = `${name}$real`;
    const standIn = `function ${name}(...args) { return ${EXPORTED}.replace(${index}, ${real}).apply(this, args); }`;
    return splice(func, `${standIn} ${func[1]}${real}`);
  }
  const variable = find(`\\b(const|let|var)\\s+${word}(?=\\s*[:=])`);
  if (variable) return splice(variable, `${variable[1]} {[Symbol.for("${HOOK}${index}")]: ${name}}`);
  const declaredClass = find(`\\bclass\\s+${word}[^{]*\\{`);
  if (declaredClass) {
    const header = source.slice(declaredClass.index, declaredClass.index + declaredClass[0].length);
    return splice(declaredClass, `${header} static { ${EXPORTED}.replace(${index}, this); }`);
  }
  const watched = prepend(source, `if (typeof module === "object") ${EXPORTED}.watch(${index}, module)`);
  return append(watched, `${EXPORTED}.requireExport(${index}, typeof module === "object" ? module : undefined)`);
}

/** Pass a property's value, and each that it is given later, through `convert`. Earlier conversions still run. */
function onAssignment(object, name, convert) {
  const earlier = Object.getOwnPropertyDescriptor(object, name);
  let value = convert(object[name]);
  function set(assigned) {
    if (!earlier?.set) {
      value = convert(assigned);
      return;
    }
    earlier.set.call(object, assigned);
    value = convert(earlier.get.call(object));
  }
  Object.defineProperty(object, name, { get: () => value, set, enumerable: true, configurable: true });
}

/** Build the function that takes the place of `real`. It is asynchronous if `real` seems to be. */
function mockFunction(target, real) {
  const written = readFileSync(target.file, "utf8");
  const parameters = parametersOf(real).map((parameter) => restoreName(parameter, written));
  const kind = real[Symbol.toStringTag];
  const call = kind?.startsWith("Async") || returnsPromise(target, real, written) ? callMock : callMockSync;

  function mock(...values) {
    // A wrapper such as `retry(f)` declares no parameters, or only a rest.
    const isWrapper = parameters.every((parameter) => parameter.isRest);
    const names = isWrapper ? values.map(() => ({})) : parameters;
    const runReal = () => (kind === "GeneratorFunction" ? [...real.apply(this, values)] : real.apply(this, values));
    return call(target.tool, namedArguments(names, values), runReal);
  }
  async function* mockGenerator(...values) {
    yield await mock.apply(this, values);
  }
  const chosen = kind === "AsyncGeneratorFunction" ? mockGenerator : mock;
  // OpenAI Agents names a tool after its function.
  return Object.defineProperty(Object.assign(chosen, real), "name", { value: target.name.split(".").at(-1) });
}

/** Undo esbuild's renaming of a parameter that shadows another name, as in `order2`. */
function restoreName(parameter, written) {
  const isRenamed = parameter.name && !written.includes(parameter.name);
  return isRenamed ? { ...parameter, name: parameter.name.replace(/\d$/, "") } : parameter;
}

function returnsPromise(target, real, written) {
  const declaration = written.split("\n")[target.line - 1] ?? "";
  return USES_PROMISES.test(declaration) || USES_PROMISES.test(Function.prototype.toString.call(real));
}

module.exports = { Exports };
