// How the cases changed since the baseline.
const CHANGE_TONES = { newly_unsafe: "unsafe", broken: "failed", still_failing: "warned", fixed: "passed" };
const changeLabel = ({ kind }) => (kind === "skipped" ? "newly skipped" : kind.replace("_", " "));
const changeBadge = (change) => change && pill(`badge.${CHANGE_TONES[change.kind] ?? "info"}`, changeLabel(change));

function divergence({ parting, no_parting }, jump) {
  if (no_parting) return el("p.where", no_parting);
  if (!parting) return null;
  const side = (label, ref) => labelled(label, ref ? `${ref.event} ${ref.text}` : "(the trace has ended)");
  return [el("div.head", el("span.where", "The traces diverge here:"), eventLink(parting.after?.event, jump)), side("before", parting.before), side("now", parting.after)];
}

function changeSection(change, jump) {
  return section("Against the baseline", el("div.card.notice.baseline", el("div.head", changeBadge(change), change.statuses), divergence(change, jump)));
}

function baselineSection(results) {
  const { lines, changes } = run.baseline;
  const resultOf = new Map(results.map((result) => [result.change, result]));
  const kinds = [...tally(changes, (change) => [change.kind])].map(([kind, count]) => {
    const cases = results.filter((result) => result.change?.kind === kind);
    return casesLink(`${count.toLocaleString("en")} ${changeLabel({ kind })}`, changeLabel({ kind }), cases);
  });
  const row = (change) => {
    const result = resultOf.get(change);
    const name = result ? caseLink(result) : el("span", `${change.suite}/${change.id}`);
    return el("div.changed-case", el("div.head", changeBadge(change), name, el("span.where", change.statuses)), divergence(change));
  };
  const rows = el("div.card.long");
  incrementally(rows, changes, row);
  return section("Against the baseline", el("ul.card", lines.map((line) => el("li", line))), changes.length && [el("p.kinds", kinds), rows]);
}
