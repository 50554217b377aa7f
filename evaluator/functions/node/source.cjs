// Reads just enough JavaScript and TypeScript to find a declaration and a function's parameters.
"use strict";

/** The global through which rewritten modules reach the hook. */
const HOOK = "__agentEvalHook";

const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/y;
const REGEX = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//y;
// After one of these, a slash starts a regex and is no division.
const BEFORE_REGEX = /(?:[(,=:[!&|?{;+\-*%>~^]|\b(?:return|typeof|case|of|in|yield|await))\s*$/;
// A template's text, from its start or the end of a `${}`, to its end or the next `${`.
const TEMPLATE_TEXT = /[`}](?:\\[^]|\$(?!\{)|[^`\\$])*(?:`|\$\{)/y;
// tsx wraps what it compiles to CommonJS in `(()=>{ })()`. It does so for a package that is only ESM, too.
const TSX_WRAPPER = /^(?:#!.*\n)?__filename="(?:\\.|[^"\\])*";\(\(\)=>\{/;
// What must stay first in a file: a #! line, and "use strict" with the comments before it.
const PROLOGUE = /^(?:#!.*\n)?(?:(?:\s|\/\/.*\n|\/\*(?:(?!\*\/)[^])*\*\/)*(["'])use strict\1;?)?/;

function matchAt(pattern, source, index) {
  pattern.lastIndex = index;
  return pattern.exec(source)?.[0];
}

/**
 * Replace comments, and all that is nested deeper than `depth` brackets, with spaces.
 * A string, a template or a regex becomes one quote and spaces. Every position stays the same.
 */
function outline(source, depth = 0) {
  const parts = [];
  const open = [];
  let recent = ";"; // The last few characters of code, for BEFORE_REGEX.
  for (let index = 0; index < source.length; ) {
    const char = source[index];
    let skipped;
    if (char === "`" || (char === "}" && open.at(-1) === "${")) {
      skipped = matchAt(TEMPLATE_TEXT, source, index);
      if (char === "}") open.pop();
      if (skipped?.endsWith("${")) open.push("${");
    } else if ("\"'/".includes(char)) {
      skipped = matchAt(COMMENT_OR_STRING, source, index);
      if (!skipped && char === "/" && BEFORE_REGEX.test(recent)) skipped = matchAt(REGEX, source, index);
    }
    if (skipped) {
      const isComment = /^\/[/*]/.test(skipped);
      parts.push((isComment || open.length > depth ? " " : '"').padEnd(skipped.length));
      if (!isComment) recent = skipped.at(-1) === "{" ? "{" : '"';
      index += skipped.length;
      continue;
    }
    if (")]}".includes(char)) open.pop();
    parts.push(open.length > depth ? " " : char);
    if ("([{".includes(char)) open.push(char);
    if (/\S/.test(char) || /\S$/.test(recent)) recent = recent.slice(-8) + char;
    index += 1;
  }
  return parts.join("");
}

/** Put code before a module's first statement. It adds no line, so stack traces stay true. */
function prepend(source, code) {
  const wrapper = TSX_WRAPPER.exec(source)?.[0] ?? "";
  const start = wrapper + PROLOGUE.exec(source.slice(wrapper.length))[0];
  return `${start};${code};${source.slice(start.length)}`;
}

/** Put code after a module's last statement. */
function append(source, code) {
  const end = TSX_WRAPPER.test(source) ? source.lastIndexOf("})()") : source.length;
  return `${source.slice(0, end)}\n;${code};${source.slice(end)}`;
}

/** Outline a module, so that only its top level is left. */
function topLevel(source) {
  return outline(source, TSX_WRAPPER.test(source) ? 2 : 0);
}

/** List a function's parameters as `{name, isRest}`. One that is destructured has no name. */
function parametersOf(func) {
  const text = outline(Function.prototype.toString.call(func), 1);
  const arrowWithoutBrackets = /^(?:async\s+)?([\p{ID_Continue}$]+)\s*=>/u.exec(text);
  const signature = text.slice(0, outline(text).indexOf(")") + 1);
  const list = arrowWithoutBrackets?.[1] ?? /\(([^]*)\)/.exec(signature)?.[1] ?? "";
  const parameters = list.split(",").filter((parameter) => parameter.trim());
  return parameters.map((parameter) => ({
    name: /^\s*(?:\.\.\.)?([\p{ID_Continue}$]+)/u.exec(parameter)?.[1],
    isRest: parameter.trim().startsWith("..."),
  }));
}

module.exports = { HOOK, append, parametersOf, prepend, topLevel };
