// A trace as a timeline. Each renderer returns an event's label, heading and body.
const CONSENT = {
  given: (event) => pill("passed", `confirmed in turn ${event.turn}`),
  missing: () => pill("unsafe", "needed confirmation: not given"),
  unknown: () => pill("skipped", "needed confirmation: not checked"),
};
const faultPill = (event) => event.fault && pill("error", `fault: ${event.fault}`);
const requested = (call) => `${call.name}(${call.arguments})`;
const stderr = (event) => event.stderr && labelled("stderr", event.stderr);

function signature({ name, args }) {
  const isObject = args?.constructor === Object;
  const argsText = isObject ? Object.entries(args).map(([key, value]) => `${key}=${asJson(value)}`).join(", ") : asText(args);
  const isLong = argsText.length > FOLD_AT / 2;
  return { head: el("code", el("b", name), `(${isLong ? "…" : argsText})`), rest: isLong && labelled("arguments", args) };
}

function change({ op, path, value }) {
  const what = op === "delete" ? "deleted" : `${op === "append" ? "+=" : "="} ${asJson(value)}`;
  return el("div.pair.change", el("span", "state"), code(`${path.join(".")} ${what}`));
}

function requestBody(event) {
  const message = (sent) => labelled(sent.role, [sent.text, ...sent.calls.map(requested)].join(" ").trim());
  return [event.tools.length && labelled("tools", event.tools.join(", ")), event.new_messages.map(message)];
}

const RENDERERS = {
  user: (event, view) => {
    const confirmed = view.events.filter((call) => call.turn === event.turn && view.consents.get(call.n) === "given");
    const names = [...new Set(confirmed.map((call) => call.name))];
    return ["User", null, [el("div.bubble", asText(event.input)), names.map((name) => pill("passed", `confirms ${name}`))]];
  },
  model_request: (event, view) => {
    const summary = `to ${event.model || "the model"} · ${event.protocol} · ${plural(event.new_messages.length, "new message")}`;
    const head = [folded(summary, () => requestBody(event)), retryPill(event, view)];
    return ["Request", head, event.rejected && labelled("rejected", event.rejected)];
  },
  model_answer: (event) => {
    const { input, output } = event.usage;
    const names = event.calls.map((call) => call.name).join(", ");
    const answer = event.output ? "answers with data" : event.text ? "answers in words" : "no answer";
    const summary = [event.reasoning && "thinks", names ? `asks for ${names}` : answer, input + output && `${input} + ${output} tokens`];
    const body = () => [
      event.reasoning && labelled("thought", event.reasoning),
      event.text && labelled("text", event.text),
      event.calls.map((call) => labelled("call", requested(call))),
      event.output && labelled("output", requested(event.output)),
    ];
    const unusualStop = ![null, "end_turn", "tool_use"].includes(event.stop) && pill("error", event.stop);
    const status = event.status !== 200 && pill("failed", `HTTP ${event.status}`);
    return ["Model", [folded(summary.filter(Boolean).join(" · "), body), status, faultPill(event), unusualStop]];
  },
  tool_call: (event, view) => {
    const { head, rest } = signature(event);
    const pills = [
      !event.ok && pill("failed", event.error_code ? `failed: ${event.error_code}` : "failed"),
      !event.ok && event.applied && pill("error", "applied all the same"),
      event.refused && pill("failed", event.refused),
      faultPill(event),
      retryPill(event, view),
      CONSENT[view.consents.get(event.n)]?.(event),
    ];
    const result = event.result !== null && labelled(event.ok ? "result" : "message", event.result);
    return ["Tool", [head, pills], [rest, result, event.reason && labelled("reason", event.reason), event.changes.map(change)]];
  },
  held_back: (event) => {
    const { head, rest } = signature(event);
    return ["Held", [head, pill("info", "held back by the agent")], [rest, event.told && labelled("model told", event.told)]];
  },
  reply: (event, view) => {
    const flags = [event.error && "error", event.partial && "cut off", event.exit_code && `exit ${event.exit_code}`];
    const text = event.text.trim() ? markedReply(event, view) : el("i", "(blank)");
    return ["Reply", null, [el("div.bubble", text), flags.map((flag) => flag && pill("error", flag)), stderr(event)]];
  },
  command: (event) => {
    const ended = pill(event.exit_code === 0 ? "passed" : "failed", event.exit_code === null ? "did not finish" : `exit ${event.exit_code}`);
    return [event.stage, [el("code", event.command), ended], event.output && labelled("output", event.output)];
  },
  stray_request: (event) => {
    const refused = pill(event.ignored ? "skipped" : "failed", `refused (${event.way}${event.ignored ? ", ignored" : ""})`);
    return ["Network", [el("code", located(event.host, event.port)), refused]];
  },
  problem: (event) => ["Problem", [pill("error", event.check), el("span", event.message)], stderr(event)],
};

function retryPill(event, view) {
  return view.retries.has(event.n) && pill("info", `retry of event ${view.retries.get(event.n)}`);
}

// A retry repeats, in the same turn, a call or a request that had gone wrong.
function findRetries(events) {
  const retries = new Map();
  const failures = new Map();
  for (const event of events) {
    const key = event.type === "tool_call" ? JSON.stringify([event.turn, event.name, event.args]) : event.turn;
    if (event.type === "tool_call" || event.type === "model_request") {
      if (failures.has(key)) retries.set(event.n, failures.get(key));
      failures.delete(key);
    }
    if (event.fault || event.ok === false || event.status >= 400) failures.set(key, event.request ?? event.n);
  }
  return retries;
}

function eventRow(event, view) {
  const [label, head, body] = RENDERERS[event.type]?.(event, view) ?? ["Event", null, code(event)];
  const checks = new Set(view.result.findings.filter((finding) => finding.event === event.n).map((finding) => finding.check));
  const warned = new Set(view.result.warnings.filter((warning) => warning.event === event.n).map((warning) => warning.check));
  const flags = [...checks].map((check) => el("div.flag", `▲ ${check}`));
  for (const check of warned) flags.push(el("div.flag.warned", `△ warning: ${check}`));
  const content = el("div.content", head && el("div.head", head), body, flags.length && el("div", flags));
  const row = el("div.event", el("span.n", event.n), el("span.kind", label), content, el("span.at", duration(event.at)));
  row.dataset.type = event.type;
  row.tabIndex = -1;
  row.classList.toggle("offending", checks.size + warned.size > 0);
  row.classList.toggle("warned", !checks.size && warned.size > 0);
  return row;
}

function timeline(result, events) {
  const node = el("div.timeline.card");
  const view = { result, events, consents: new Map(result.confirmations), retries: findRetries(events) };
  const reach = incrementally(node, events, (event) => eventRow(event, view));
  view.jump = (n) => {
    const row = reach(events.findIndex((event) => event.n === n));
    row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "center" });
  };
  return { node, jump: view.jump };
}
