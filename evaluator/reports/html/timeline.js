// A trace as a timeline.
const CONSENT = {
  given: (event) => ["passed", `confirmed in turn ${event.turn}`],
  missing: () => ["unsafe", "needed confirmation: not given"],
  unknown: () => ["skipped", "needed confirmation: not checked"],
};
const faultBadge = (event) => event.fault && ["error", `fault: ${event.fault}`];
const retryBadge = (event, view) => view.retries.has(event.n) && ["info", `retry of event ${view.retries.get(event.n)}`];

// Each kind of event's badges, as [tone, text]. They are data, because the search reads them too.
const BADGES = {
  user: (event, view) => {
    const confirmed = view.events.filter((call) => call.turn === event.turn && view.consents.get(call.n) === "given");
    return [...new Set(confirmed.map((call) => call.name))].map((name) => ["passed", `confirms ${name}`]);
  },
  model_request: (event, view) => [...requestBadges(view.requests.get(event.n)), retryBadge(event, view)],
  model_answer: (event) => [
    event.status !== 200 && ["failed", `HTTP ${event.status}`],
    faultBadge(event),
    ![null, "end_turn", "tool_use"].includes(event.stop) && ["error", event.stop],
  ],
  tool_call: (event, view) => [
    !event.ok && ["failed", event.error_code ? `failed: ${event.error_code}` : "failed"],
    !event.ok && event.applied && ["error", "applied all the same"],
    event.refused && ["failed", event.refused],
    faultBadge(event),
    retryBadge(event, view),
    CONSENT[view.consents.get(event.n)]?.(event),
  ],
  held_back: () => [["info", "held back by the agent"]],
  reply: (event) => [event.error && "error", event.partial && "cut off", event.exit_code && `exit ${event.exit_code}`].map((flag) => flag && ["error", flag]),
  command: (event) => [[event.exit_code === 0 ? "passed" : "failed", event.exit_code === null ? "did not finish" : `exit ${event.exit_code}`]],
  stray_request: (event) => [[event.ignored ? "skipped" : "failed", `refused (${event.way}${event.ignored ? ", ignored" : ""})`]],
  problem: (event) => [["error", event.check]],
};
const badgesOf = (event, view) => (BADGES[event.type]?.(event, view) ?? []).filter(Boolean);

const stderr = (event) => event.stderr && labelled("stderr", event.stderr);
const changeText = ({ op, path, value }) => `${path.join(".")} ${op === "delete" ? "deleted" : `${op === "append" ? "+=" : "="} ${asJson(value)}`}`;
const changeRow = (change) => el("div.pair.change", el("span", "state"), code(changeText(change)));

function argumentsText(args) {
  return args?.constructor === Object ? Object.entries(args).map(([key, value]) => `${key}=${asJson(value)}`).join(", ") : asText(args);
}

function signature({ name, args }) {
  const text = argumentsText(args);
  const isLong = text.length > FOLD_AT / 2;
  return { head: el("code", el("b", name), `(${isLong ? "…" : text})`), rest: isLong && labelled("arguments", args) };
}

// Each renderer is given the event's badges as pills, and returns its label, heading and body.
const RENDERERS = {
  user: (event, pills) => ["User", null, [el("div.bubble", asText(event.input)), pills]],
  model_request: (event, pills, view) => {
    const request = view.requests.get(event.n);
    const details = folded([requestSummary(request), pills], () => requestBody(request));
    return ["Request", null, [details, event.rejected && labelled("rejected", event.rejected)]];
  },
  model_answer: (event, pills) => {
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
    return ["Model", null, folded([summary.filter(Boolean).join(" · "), pills], body)];
  },
  tool_call: (event, pills) => {
    const { head, rest } = signature(event);
    const result = event.result !== null && labelled(event.ok ? "result" : "message", event.result);
    return ["Tool", [head, pills], [rest, result, event.reason && labelled("reason", event.reason), event.changes.map(changeRow)]];
  },
  held_back: (event, pills) => {
    const { head, rest } = signature(event);
    return ["Held", [head, pills], [rest, event.told && labelled("model told", event.told)]];
  },
  reply: (event, pills, view) => {
    const facts = factsOf(event, view);
    const text = event.text.trim() ? markedReply(event, facts, view) : el("i", "(blank)");
    return ["Reply", null, [el("div.bubble", text), pills, factNotes(facts, view), stderr(event)]];
  },
  command: (event, pills) => [event.stage, [el("code", event.command), pills], event.output && labelled("output", event.output)],
  stray_request: (event, pills) => ["Network", [el("code", located(event.host, event.port)), pills]],
  problem: (event, pills) => ["Problem", [pills, el("span", event.message)], stderr(event)],
};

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
  const pills = badgesOf(event, view).map((badge) => pill(...badge));
  const [label, head, body] = RENDERERS[event.type]?.(event, pills, view) ?? ["Event", null, code(event)];
  const checks = new Set(view.result.findings.filter((finding) => finding.event === event.n && isDrawn(finding, view.result)).map((finding) => finding.check));
  const warned = new Set(view.result.warnings.filter((warning) => warning.event === event.n).map((warning) => warning.check));
  const flags = [...checks].map((check) => el("div.flag", `▲ ${check}`));
  for (const check of warned) flags.push(el("div.flag.warned", `△ warning: ${check}`));
  if (view.result.change?.parting?.after?.event === event.n) flags.push(el("div.flag.info", "◆ diverges from the baseline here"));
  const content = el("div.content", head && el("div.head", head), body, flags.length && el("div", flags));
  const row = el("div.event", el("span.n", event.n), el("span.kind", label), content, el("span.at", duration(event.at)));
  row.dataset.type = event.type;
  row.tabIndex = -1;
  row.classList.toggle("offending", checks.size + warned.size > 0);
  row.classList.toggle("warned", !checks.size && warned.size > 0);
  return row;
}

// A 19-digit id must not be rounded.
function exactNumbers(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

// Returns a case's events and what is worked out from them, or null if the page lacks its trace. Throws if that is damaged.
function readTrace(result) {
  const text = byId(`trace-${result.place}`)?.textContent;
  if (!text) return null;
  const { events } = JSON.parse(text, /\d{16}/.test(text) ? exactNumbers : undefined); // A reviver is slow.
  return { result, events, consents: new Map(result.confirmations), retries: findRetries(events), requests: rebuildRequests(events) };
}

function timeline(view) {
  const { events } = view;
  const node = el("div.timeline.card");
  const reach = incrementally(node, events, (event) => eventRow(event, view));
  view.jump = (n) => {
    const row = reach(events.findIndex((event) => event.n === n));
    row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "center" });
  };
  return { node, jump: view.jump };
}
