// The numbers and ids in a reply. The evaluator decides whether one was given to the agent; the page only finds where.
const ORIGINS = { tool: "from a tool", user: "from the user", given: "given otherwise", model: "only from the model" };
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\\[nrt]/g, " ");
const canonical = (token) => (/^[\d,]+(\.\d+)?$/.test(token) ? token.replace(/,|\.0+$|(?<=\.\d*[1-9])0+$/g, "") : token);
const tokensByEvent = new WeakMap();

function eventTokens(event) {
  if (!tokensByEvent.has(event)) {
    const text = plain(event.type === "user" ? asText(event.input) : `${asText(event.result)} ${event.error_code}`);
    const words = text.match(/[a-z0-9]+(?:[-_][a-z0-9]+)*/g) ?? [];
    const numbers = text.match(/\d+(?:,\d{3})*(?:\.\d+)?/g) ?? [];
    tokensByEvent.set(event, new Set([...words, ...numbers].map(canonical)));
  }
  return tokensByEvent.get(event);
}

function findSource(text, reply, events) {
  const token = canonical(plain(text));
  const from = (type) => events.findLast((event) => event.type === type && event.n < reply.n && eventTokens(event).has(token));
  return from("tool_call") ?? from("user");
}

function factMark(text, grounded, reply, view) {
  const source = grounded && findSource(text, reply, view.events);
  const origin = !grounded ? "model" : !source ? "given" : source.type === "user" ? "user" : "tool";
  const node = source ? button(`fact.${origin}`, () => view.jump(source.n), text) : el(`mark.fact.${origin}`, text);
  node.title = ORIGINS[origin] + (source ? `, at event ${source.n}` : "");
  return node;
}

function markedReply(reply, view) {
  const facts = (view.result.facts ?? []).filter(([n]) => n === reply.n);
  if (!facts.length) return reply.text;
  const characters = Array.from(reply.text); // Positions count code points.
  const between = (start, end) => characters.slice(start, end).join("");
  let done = 0;
  const parts = facts.map(([, start, end, grounded]) => {
    const before = between(done, start);
    done = end;
    return [before, factMark(between(start, end), grounded, reply, view)];
  });
  return [parts, between(done)];
}

function factLegend({ facts }) {
  if (!facts) return el("p.legend", "The numbers in this case's replies were not traced to their sources.");
  const keys = ["tool", "user", "given", "model"].map((origin) => el(`span.fact.${origin}`, ORIGINS[origin]));
  return facts.length && el("p.legend", "Numbers and ids in replies:", keys);
}
