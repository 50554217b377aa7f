// A sweep's grid of call by fault. Each square leads to its cases.
// A square says "ok" only if all its cases passed, so here a skip outranks a pass.
const SQUARES_WORST_FIRST = ["unsafe", "error", "failed", "advice", "skipped", "passed"];

const worstRank = (cases) => SQUARES_WORST_FIRST.findIndex((status) => cases.some((result) => result.status === status));

function square(label, cases) {
  if (!cases) return el("td", "–");
  const worst = SQUARES_WORST_FIRST[worstRank(cases)];
  const share = cases.length > 1 ? ` ${cases.filter((result) => result.status === worst).length}/${cases.length}` : "";
  return el("td", button(`pill.${worst}`, () => showCases(label, cases), worst === "passed" ? "ok" : worst + share));
}

// Faults are many and tools have long names, so the faults are the rows. A phone shows few columns, so the worst come first.
function gridTable(title, cases, withSuite) {
  const callOf = ({ cell }) => (withSuite ? `${cell.suite}: ` : "") + (cell.call || "model request");
  const calls = [...groupBy(cases, callOf)].sort(([a, ofA], [b, ofB]) => worstRank(ofA) - worstRank(ofB) || a.localeCompare(b)).map(([call]) => call);
  const rows = [...groupBy(cases, ({ cell }) => cell.fault)].map(([fault, ofFault]) => {
    const byCall = groupBy(ofFault, callOf);
    return el("tr", el("th", fault), calls.map((call) => square(`${call}, ${fault}`, byCall.get(call))));
  });
  return table("grid", el("tr", el("th", title), calls.map((call) => el("th", call))), rows);
}

function sweepSections(results) {
  const cases = results.filter((result) => result.cell).sort((a, b) => a.cell.order - b.cell.order);
  const withSuite = new Set(cases.map((result) => result.suite)).size > 1;
  const tables = groupBy(cases, ({ cell }) => cell.topic || (cell.call ? "tool fault" : "provider fault"));
  const advised = cases.filter((result) => result.status === "advice");
  const adviceList = el("div.card.long.advised");
  incrementally(adviceList, advised, (result) => el("div.changed-case", caseLink(result), el("p.where", result.outcome)));
  return [
    section("Sweep", [...tables].map(([title, ofTable]) => gridTable(title, ofTable, withSuite))),
    advised.length && section(`${plural(advised.length, "variant")} with advice`, adviceList),
  ];
}
