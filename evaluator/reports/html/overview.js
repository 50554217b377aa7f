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

const caseLink = (result) => button("link", () => showCases(null, [result]), result.title);
const casesLink = (text, label, cases) => (cases.length ? button("link", () => showCases(label, cases), text) : el("span", text));

function scriptedNote(ran) {
  const scripted = ran.filter((result) => result.model === "scripted").length;
  if (run.verdict !== "pass" || !scripted) return null;
  const which = scripted === ran.length ? "The model was scripted, so no prompt was tested" : `In ${plural(scripted, "case")} the model was scripted, so no prompt was tested there`;
  return el("p.scripted", `${which}: only the agent's code. To test its prompts, run with `, el("code", "--model live"), ".");
}

function drawHeader(results) {
  const ran = results.filter(hasRun);
  const modes = [...new Set(ran.map((result) => result.model))];
  const conditions = {
    Cases: `${results.length.toLocaleString("en")} in ${duration(run.seconds)}`,
    "Core pass rate": !run.sweep.length && run.passRate,
    Model: modes.join(", ") || "none",
    "Network guard": run.guard === "none" ? "none (stray requests are not detected)" : run.guard,
    Variant: run.variant,
    Shard: run.shard,
  };
  const stated = Object.entries(conditions).map(([name, value]) => value && el("span", `${name} `, el("b", value)));
  byId("why").replaceChildren(el("p.reasons", run.reasons.join(" ")), el("p.conditions", stated), scriptedNote(ran) ?? "");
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

function checklistRow({ text, answer, cases, failed }, line, results) {
  const saying = (votes) => results.filter((result) => votes.includes(result.votes[line]));
  const [all, against] = [saying(["y", "n"]), saying(["n"])];
  const counted = casesLink(plural(cases, "case"), text, all);
  const basis = answer === "unknown" ? "the run is incomplete" : cases ? counted : "no case covers this";
  const count = failed ? [casesLink(`no in ${failed}`, `no to “${text}”`, against), " of ", counted] : basis;
  const question = failed ? casesLink(text, `no to “${text}”`, against) : casesLink(text, text, all);
  return el("tr", el("td", question), el("td", pill(...ANSWERS[answer])), el("td.count", count));
}

function rolesTable(results) {
  const rows = [...groupBy(results, (result) => result.role)].map(([role, ofRole]) => {
    const byStatus = groupBy(ofRole, (result) => result.status);
    const count = (status, cases = []) => el("td.count", casesLink(cases.length || "–", `${role}, ${status}`, cases));
    return el("tr", el("td", role), run.statuses.map((status) => count(status, byStatus.get(status))));
  });
  return table("roles", el("tr", el("th", "Role"), run.statuses.map((status) => el("th.count", status))), rows);
}

// `entries` are the results, and the variants of a sweep that got advice.
function overviewView(results, entries) {
  const checks = [...tally(results, (result) => result.checks)].sort((a, b) => b[1] - a[1]);
  const checkLink = (check) => casesLink(check, check, results.filter((result) => result.checks.includes(check)));
  const checkRow = ([check, count]) => el("tr", el("td", checkLink(check)), el("td.count", plural(count, "case")));
  const omitted = leftOut.size ? [`Left out: ${plural(leftOut.size, "trace")}. The page holds ${run.room}, the worst cases' first.`] : [];
  return el(
    "article",
    el("h2", "Overview"),
    bullets("Mistakes in the input", run.errors),
    run.warnings.length && section("Warnings", el("ul.card.warned", run.warnings.map((line) => el("li", line)))),
    bullets("Trials, cost and time", run.figures),
    run.baseline && baselineSection(results),
    run.sweep.length && sweepSections(entries),
    bullets("Notes", [...run.notes, ...omitted]),
    results.length && section("Release checklist", table("checklist", run.checklist.map((item, line) => checklistRow(item, line, results)))),
    bullets("Not checked", run.unchecked),
    checks.length && section("Findings by check", table("checks", checks.map(checkRow))),
    results.length && section("Cases by role", rolesTable(results)),
    bullets("Skipped", run.skips),
  );
}
