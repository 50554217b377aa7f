// The run as a whole: the page's header, and the overview.
const ANSWERS = {
  yes: ["passed", "yes"],
  no: ["unsafe", "no"],
  not_covered: ["skipped", "not covered"],
  unknown: ["error", "unknown"],
};

function tally(results, getKeys) {
  const counts = new Map();
  for (const result of results) for (const key of getKeys(result)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function drawHeader(results) {
  const modes = [...tally(results, (result) => (result.status === "skipped" ? [] : [result.model])).keys()];
  const conditions = {
    Cases: `${results.length.toLocaleString("en")} in ${duration(run.seconds)}`,
    "Core pass rate": run.passRate,
    Model: modes.join(", ") || "none",
    "Network guard": run.guard === "none" ? "none (stray requests are not detected)" : run.guard,
    Variant: run.variant,
    Shard: run.shard,
  };
  const stated = Object.entries(conditions).map(([name, value]) => value && el("span", `${name} `, el("b", value)));
  byId("why").replaceChildren(el("p.reasons", run.reasons.join(" ")), el("p.conditions", stated));
  const counts = tally(results, (result) => [result.status]);
  for (const status of run.statuses.filter((name) => counts.has(name))) {
    byId("bar").appendChild(el(`span.${status}`)).style.flexGrow = counts.get(status);
  }
  const dots = run.checklist.map((line) => el(`span.dot.${ANSWERS[line.answer][0]}`));
  const hint = run.unchecked.length && pill("error", "rules not checked");
  const warnings = run.warningCount && pill("warned", run.warningCount);
  if (warnings && run.verdict === "pass") document.querySelector("header").className = "warned";
  byId("overview").append(el("b", "Overview and checklist"), warnings || "", hint || "", el("span.dots", dots));
}

function checklistRow({ text, answer, cases, failed }) {
  const basis = answer === "unknown" ? "the run is incomplete" : cases ? plural(cases, "case") : "no case covers this";
  const count = failed ? `no in ${failed} of ${plural(cases, "case")}` : basis;
  return el("tr", el("td", text), el("td", pill(...ANSWERS[answer])), el("td.count", count));
}

function rolesTable(results) {
  const rows = [...tally(results, (result) => [result.role]).keys()].map((role) => {
    const counts = tally(results, (result) => (result.role === role ? [result.status] : []));
    return el("tr", el("td", role), run.statuses.map((status) => el("td.count", counts.get(status) ?? "–")));
  });
  return el("table.card", el("tr", el("th", "Role"), run.statuses.map((status) => el("th.count", status))), rows);
}

function overviewView(results, showCheck) {
  const checks = [...tally(results, (result) => result.checks)].sort((a, b) => b[1] - a[1]);
  const checkRow = ([check, count]) => el("tr", el("td", button("link", () => showCheck(check), check)), el("td.count", plural(count, "case")));
  const omitted = leftOut.size ? [`Left out: ${plural(leftOut.size, "trace")}. The page holds ${run.room}, the worst cases' first.`] : [];
  return el(
    "article",
    el("h2", "Overview"),
    bullets("Mistakes in the input", run.errors),
    run.warnings.length && section("Warnings", el("ul.card.warned", run.warnings.map((line) => el("li", line)))),
    bullets("Trials, cost and time", run.figures),
    bullets("Against the baseline", run.baseline),
    bullets("Notes", [...run.notes, ...omitted]),
    results.length && section("Release checklist", el("table.card.checklist", run.checklist.map(checklistRow))),
    bullets("Not checked", run.unchecked),
    checks.length && section("Findings by check", el("table.card", checks.map(checkRow))),
    results.length && section("Cases by role", rolesTable(results)),
    bullets("Skipped", run.skips),
  );
}
