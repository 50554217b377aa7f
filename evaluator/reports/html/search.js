// The words by which a case is found. Traces are read for them only when needed, or while the page is idle.
const searchable = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const joined = (parts) => searchable(parts.flat(Infinity).filter(Boolean).join("\n"));

// What each kind of event shows besides its badges.
const SHOWN = {
  user: (event) => asText(event.input),
  model_request: (event) => [event.model, event.rejected],
  model_answer: (event) => [event.reasoning, event.text, event.calls.map(requested), event.output && requested(event.output)],
  tool_call: (event) => [event.name, argumentsText(event.args), asText(event.result), event.reason, event.changes.map(changeText)],
  held_back: (event) => [event.name, argumentsText(event.args), event.told],
  reply: (event) => [event.text, event.stderr],
  command: (event) => [event.stage, event.command, event.output],
  stray_request: (event) => located(event.host, event.port),
  problem: (event) => [event.message, event.stderr],
};

function caseWords(result) {
  const findings = result.findings.map(({ message, expected, observed, safety, file, line }) => [message, expected, observed, safety && "safety", located(file, line)]);
  const warnings = result.warnings.map(({ check, message }) => ["warning", check, message]);
  const change = result.change && [changeLabel(result.change), result.change.parting?.before?.text, result.change.parting?.after?.text];
  const status = [result.status, statusLabel(result), result.skip, result.trials?.count];
  return [result.id, result.title, aboutCase(result), result.rerun, status, result.checks, findings, warnings, change, result.outcome, result.advice, result.not_checked];
}

function traceWords(result) {
  const view = readTrace(result);
  if (!view) return {};
  const shown = view.events.map((event) => [
    SHOWN[event.type]?.(event),
    badgesOf(event, view).map(([, text]) => text),
    event.type === "reply" && factsOf(event, view).map(({ tone, why }) => [TONES[tone], why]),
  ]);
  const sent = [...view.requests.values()].map(({ event }) => [
    event.protocol,
    event.new_messages.map((message) => [message.text, message.calls.map(requested)]),
    event.new_tools.map((tool) => [tool.name, tool.description, JSON.stringify(tool.parameters)]),
    JSON.stringify(event.new_schema),
  ]);
  return { shown, sent };
}

function wordsOf(result) {
  if (!result.words) {
    let trace = {};
    try {
      trace = traceWords(result);
    } catch {} // The case's own page says that its trace is damaged.
    result.words = { shown: joined([caseWords(result), trace.shown]), sent: joined([trace.sent]) };
  }
  return result.words;
}

// Prompts and tools are alike in every case, so they count only for words that nothing else has.
function searchCases(results, query) {
  const words = searchable(query).split(/\s+/).filter(Boolean);
  if (!words.length) return results;
  const found = results.filter((result) => words.every((word) => wordsOf(result).shown.includes(word)));
  const isAnywhere = (result, word) => wordsOf(result).shown.includes(word) || wordsOf(result).sent.includes(word);
  return found.length ? found : results.filter((result) => words.every((word) => isAnywhere(result, word)));
}

function prepareSearch(results, next = 0) {
  globalThis.requestIdleCallback?.((deadline) => {
    while (next < results.length && deadline.timeRemaining() > 1) wordsOf(results[next++]);
    if (next < results.length) prepareSearch(results, next);
  });
}
