// The calls that take the place of real bodies, and the arguments that they send.
"use strict";

const { post, postSync } = require("./backend.cjs");

/** Call the tool's mock. `runReal` runs only if the evaluator says so, which is `observe`. */
async function callMock(tool, args, runReal) {
  const answer = await post("/call", { tool, args: asJson(args) });
  return answer.action === "run" ? observe(answer.id, runReal) : deliver(answer);
}

/** Do as `callMock` does, for a caller that doesn't await. */
function callMockSync(tool, args, runReal) {
  const answer = postSync("/call", { tool, args: asJson(args) });
  if (answer.action !== "run") return deliver(answer);
  let outcome;
  try {
    outcome = { value: runReal() };
  } catch (error) {
    outcome = { failed: true, error };
  }
  if (typeof outcome.value?.then === "function") return observe(answer.id, () => outcome.value);
  return deliver(postSync("/result", resultBody(answer.id, outcome)), outcome);
}

async function observe(id, runReal) {
  let outcome;
  try {
    outcome = { value: await lastValue(runReal()) };
  } catch (error) {
    outcome = { failed: true, error };
  }
  return deliver(await post("/result", resultBody(id, outcome)), outcome);
}

/** Return a result, or the last value of a body that is a generator: the frameworks take that as its result. */
async function lastValue(result) {
  if (result?.[Symbol.toStringTag] !== "AsyncGenerator") return result;
  let last;
  for (;;) {
    const { done, value } = await result.next();
    if (done) return value ?? last;
    last = value;
  }
}

function resultBody(id, { failed, error, value }) {
  if (!failed) return { id, value: asJson(value) };
  return { id, error: { type: String(error?.name ?? "Error"), message: String(error?.message ?? error) } };
}

/** Return or throw the mock's answer. If that is to "keep" the `real` outcome, return or throw that. */
function deliver(answer, real) {
  if (answer.action === "return") return answer.value;
  if (answer.action === "raise") {
    throw Object.assign(new Error(`${answer.code}: ${answer.message}`), { code: answer.code });
  }
  if (real.failed) throw real.error;
  return real.value;
}

/** Convert a value to plain JSON data. What has no such form becomes its class's name. */
function asJson(value) {
  try {
    return JSON.parse(JSON.stringify(value, replaceCollections) ?? "null");
  } catch {
    return `<${value?.constructor?.name}>`;
  }
}

function replaceCollections(_key, value) {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

function isPlainObject(value) {
  return value !== null && typeof value === "object" && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Whether a value is what one of the four frameworks passes to a tool beside its input. */
function isContext(value) {
  if (value === null || typeof value !== "object") return false;
  if (value.constructor?.name === "RunContext" || value instanceof AbortSignal) return true;
  const isVercel = "toolCallId" in value && "messages" in value;
  return isVercel || "toolCall" in value || "configurable" in value || "requestContext" in value;
}

/** Name a call's values. An object that is destructured, or is the only value, gives its properties. */
function namedArguments(parameters, values) {
  const given = [];
  parameters.forEach(({ name, isRest }, index) => {
    const value = isRest ? values.slice(index).filter((item) => !isContext(item)) : values[index];
    if (value !== undefined && typeof value !== "function" && !isContext(value)) given.push({ name, value, index });
  });
  const args = {};
  for (const { name, value, index } of given) {
    if (isPlainObject(value) && (!name || given.length === 1)) Object.assign(args, asJson(value));
    else args[name ?? `arg${index}`] = asJson(value);
  }
  return args;
}

module.exports = { callMock, callMockSync, namedArguments };
