// All that a model was sent. A trace holds each message and tool once, and a request points at them.
const requested = (call) => `${call.name}(${call.arguments})`;
const indexesIn = (spans) => spans.flatMap(([start, end]) => Array.from({ length: end - start }, (_, place) => start + place));

// Returns each request by its event's number: its spans, tools and schema, and the request before it.
function rebuildRequests(events) {
  const requests = new Map();
  const offers = new Map(); // Each tool's latest offer, by name.
  const schemas = new Map();
  const latest = new Map(); // The latest request, by whether it was in the background.
  const messages = [];
  let spans = [];
  for (const event of events.filter(({ type }) => type === "model_request")) {
    const [position, start, end] = event.carried ?? [0, 0, 0];
    spans = [...event.spans.slice(0, position), ...spans.slice(start, end), ...event.spans.slice(position)];
    for (const message of event.new_messages) messages.push(message);
    for (const offer of event.new_tools) offers.set(offer.name, offer);
    if (event.new_schema) schemas.set(event.schema, event.new_schema);
    const tools = new Map(event.tools.map((name) => [name, offers.get(name) ?? { name }]));
    const schema = event.schema === undefined ? null : { name: event.schema, value: schemas.get(event.schema) };
    // A background request, as for a title, is no step of the conversation.
    const request = { event, messages, spans, tools, schema, previous: latest.get(event.background) };
    latest.set(event.background, request);
    requests.set(event.n, request);
  }
  return requests;
}

// Returns a request's messages and tools, each as {item, change}. Those that it dropped are among them.
const compareRequest = (request) => ({ messages: compareMessages(request), tools: compareTools(request) });

function compareMessages({ messages, spans, previous }) {
  const now = indexesIn(spans);
  const before = indexesIn(previous?.spans ?? []);
  const inNow = new Set(now);
  const placeBefore = new Map(before.map((index, place) => [index, place]));
  const rows = [];
  let passed = 0; // How many of the previous request's messages have been dealt with.
  const addDropped = (end) => {
    for (; passed < end; passed++) if (!inNow.has(before[passed])) rows.push({ item: messages[before[passed]], change: "dropped" });
  };
  for (const index of now) {
    if (placeBefore.has(index)) addDropped(placeBefore.get(index));
    else while (passed < before.length && !inNow.has(before[passed])) addDropped(passed + 1);
    if (before[passed] === index) passed++;
    rows.push({ item: messages[index], change: previous && !placeBefore.has(index) ? "added" : null });
  }
  addDropped(before.length);
  return rows;
}

function compareTools({ tools, previous }) {
  const toolChange = (tool) => {
    if (!previous.tools.has(tool.name)) return "added";
    return previous.tools.get(tool.name) === tool ? null : "changed";
  };
  const offered = [...tools.values()].map((item) => ({ item, change: previous && toolChange(item) }));
  const withdrawn = [...(previous?.tools.values() ?? [])].filter(({ name }) => !tools.has(name));
  return [...offered, ...withdrawn.map((item) => ({ item, change: "dropped" }))];
}

const countChanged = (rows, change) => rows.filter((row) => row.change === change).length;

function systemPromptBadge(system) {
  const dropped = countChanged(system, "dropped");
  const hasPrompt = system.length > dropped;
  if (dropped) return hasPrompt ? ["info", "system prompt changed"] : ["failed", "system prompt dropped"];
  return !hasPrompt && ["skipped", "no system prompt"];
}

// What a reviewer must see without unfolding the request, as [tone, text].
function requestBadges(request) {
  const { messages, tools } = compareRequest(request);
  const system = messages.filter(({ item }) => item.role === "system");
  const others = messages.filter(({ item }) => item.role !== "system");
  const errors = others.filter(({ item, change }) => item.is_error && (change === "added" || !request.previous)).length;
  const counted = (tone, rows, noun, change) => countChanged(rows, change) && [tone, `${plural(countChanged(rows, change), noun)} ${change}`];
  return [
    systemPromptBadge(system),
    counted("warned", others, "message", "dropped"),
    counted("warned", tools, "tool", "dropped"),
    counted("info", tools, "tool", "added"),
    counted("info", tools, "tool", "changed"),
    errors && ["skipped", `${plural(errors, "result")} flagged as error`],
    request.event.background && ["skipped", "background"],
  ];
}

function requestSummary(request) {
  const { messages } = compareRequest(request);
  const added = countChanged(messages, "added");
  const sent = plural(messages.length - countChanged(messages, "dropped"), "message") + (added ? ` (${added} added)` : "");
  const tools = request.tools.size && plural(request.tools.size, "tool"); // A log may not record them.
  return [`to ${request.event.model || "the model"}`, sent, tools].filter(Boolean).join(" · ");
}

const changePill = (change) => change && pill({ added: "passed", changed: "info", dropped: "failed" }[change], change);
const sentRow = (change, head, ...body) => el(`div.sent${change ? `.${change}` : ""}`, el("div.head", head, changePill(change)), body);

function messageRow({ item, change }) {
  const head = [el("b", item.role), item.call_id && el("span.where", `result of ${item.call_id}`), item.is_error && pill("failed", "is_error")];
  const calls = item.calls.map((call) => [code(requested(call)), call.id && el("span.where", call.id)]);
  return sentRow(change, head, item.text ? code(item.text) : !calls.length && el("i", "(no text)"), calls);
}

const schemaBlock = (label, schema) => schema && folded(label, () => el("pre", JSON.stringify(schema, null, 2)));
const toolRow = ({ item, change }) => sentRow(change, el("code", el("b", item.name)), item.description && code(item.description), schemaBlock("Schema", item.parameters));

function requestBody(request) {
  const { event, previous, schema } = request;
  const { messages, tools } = compareRequest(request);
  const messageList = el("div.messages");
  const toolList = el("div.tools");
  incrementally(messageList, messages, messageRow);
  incrementally(toolList, tools, toolRow);
  const about = [event.protocol, event.stream && "streamed", previous && `compared with event ${previous.event.n}`];
  return [
    el("p.where", about.filter(Boolean).join(" · ")),
    messageList,
    tools.length && [el("h4", "Tools offered"), toolList],
    schema && [el("h4", "Output asked for"), sentRow(null, el("code", el("b", schema.name)), schemaBlock("Schema", schema.value))],
  ];
}
