// The numbers and ids in a reply. The evaluator reads them and finds where each first appeared; the page only draws that.
const TONES = { tool: "from a tool", user: "from the user", given: "given otherwise", unsure: "perhaps worked out", model: "only from the model" };
// For each kind of origin: its tone, and its explanation. `tool` is the name of the call at the origin's event.
const ORIGINS = {
  tool: ["tool", (tool) => `first appeared in the result of ${tool}`],
  user: ["user", () => "first appeared in the user's words"],
  context: ["given", () => "is in the case's context"],
  agent: ["given", (tool) => `came from the agent's prompt or code, and ${tool} repeated it`],
  restated: ["given", (tool) => `is the model's form of what it was told, and ${tool} repeated it`],
  unsure: ["unsure", (tool) => `first appeared in the arguments of ${tool}, so it may be worked out or made up`],
  echoed: ["model", (tool) => `was made up by the model: it passed it to ${tool}, and it only came back`],
  model: ["model", () => "is in no earlier result, and neither the user nor the context gave it"],
  unrecorded: ["given", () => "had been supplied; this older report doesn't say where"],
};

function factsOf(reply, view) {
  const { facts, fact_origins } = view.result;
  const characters = Array.from(reply.text); // Positions count code points.
  return (facts ?? []).flatMap(([n, start, end, grounded], place) => {
    if (n !== reply.n) return [];
    const [kind, event] = fact_origins[place] ?? [grounded ? "unrecorded" : "model"];
    const [tone, explain] = ORIGINS[kind];
    const why = explain(view.events.find((source) => source.n === event)?.name);
    return { start, end, tone, event, why, text: characters.slice(start, end).join("") };
  });
}

function factMark({ text, tone, event, why }, view) {
  const node = event ? button(`fact.${tone}`, () => view.jump(event), text) : el(`mark.fact.${tone}`, text);
  node.title = `${text} ${why}${event ? ` (event ${event})` : ""}`;
  return node;
}

function markedReply(reply, facts, view) {
  const characters = Array.from(reply.text);
  let done = 0;
  const parts = facts.map((fact) => {
    const before = characters.slice(done, fact.start).join("");
    done = fact.end;
    return [before, factMark(fact, view)];
  });
  return [parts, characters.slice(done).join("")];
}

// A phone shows no tooltips, so the marks are explained under the reply too: the doubtful ones unfolded.
function factNotes(facts, view) {
  const distinct = [...new Map(facts.map((fact) => [fact.text, fact])).values()];
  const note = ({ text, tone, event, why }) => el("p.origin", el(`span.fact.${tone}`, text), ` ${why}. `, eventLink(event, view.jump));
  const isDoubtful = (fact) => ["model", "unsure"].includes(fact.tone);
  const sound = distinct.filter((fact) => !isDoubtful(fact));
  const summary = `Where ${sound.length < distinct.length ? "the other numbers" : "the numbers"} came from`;
  return [distinct.filter(isDoubtful).map(note), sound.length && folded(summary, () => sound.map(note))];
}

function factLegend({ facts }) {
  if (!facts) return el("p.legend", "The numbers in this case's replies were not traced to their sources.");
  const keys = Object.entries(TONES).map(([tone, label]) => el(`span.fact.${tone}`, label));
  return facts.length && el("p.legend", "Numbers and ids in replies:", keys);
}
