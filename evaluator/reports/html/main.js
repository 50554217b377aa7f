// Puts the page together: the address, the keys and the theme.
const entries = run.rows.map((row, place) => {
  const result = { place };
  run.columns.forEach((name, column) => (result[name] = row[column]));
  result.checks = [...new Set(result.findings.map((finding) => finding.check))];
  return result;
});
for (const change of run.baseline?.changes ?? []) if (change.place !== null) entries[change.place].change = change;
run.sweep.forEach(({ place, advice, ...cell }, order) => {
  Object.assign(entries[place], { cell: { ...cell, order } }, advice && { status: "advice", outcome: advice });
});
const LISTED_FIRST = ["unsafe", "error", "failed", "advice", "known failure", "passed", "skipped"];
const rank = (result) => LISTED_FIRST.indexOf(statusLabel(result));
entries.sort((a, b) => rank(a) - rank(b) || Math.sign(b.warned) - Math.sign(a.warned));
// A sweep's advice is listed like a case, but the verdict doesn't count it.
const results = entries.filter((result) => result.status !== "advice");

const pane = document.querySelector("main");
const caseAddress = (result) => (result ? `#${new URLSearchParams({ suite: result.suite, case: result.id })}` : "#overview");
const list = new CaseList(entries, visit);
// In a narrow window the pane lies under the list.
const revealPane = () => pane.scrollIntoView();

function show(result) {
  list.markCurrent(result, true);
  byId("overview").ariaCurrent = !result;
  pane.replaceChildren(result ? caseView(result) : overviewView(results, entries));
  pane.scrollTop = 0;
}

function visit(result) {
  show(result);
  if (location.hash !== caseAddress(result)) history.pushState(null, "", caseAddress(result));
}

// Follows a link of the overview: lists its cases under the label, and opens the first.
function showCases(label, cases) {
  const chosen = new Set(cases);
  if (label || !list.shown.includes(cases[0])) list.select(label && cases, label);
  visit(entries.find((result) => chosen.has(result)));
  revealPane();
}

function showAddress() {
  const params = new URLSearchParams(location.hash.slice(1));
  const named = entries.find((result) => result.id === params.get("case") && result.suite === params.get("suite"));
  const isRed = results[0]?.findings.length && !results[0].xfail;
  const worst = !location.hash && !run.errors.length && isRed ? results[0] : null;
  show(named ?? worst);
  if (named) revealPane();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function actionFor({ key, target }) {
  const [next, previous] = [() => list.step(1), () => list.step(-1)];
  if (target === byId("search")) {
    const first = () => list.shown.length && list.step(-Infinity);
    return { Enter: first, ArrowDown: first }[key];
  }
  if (target.matches("select")) return null;
  const arrows = target.closest("#cases") ? { ArrowDown: next, ArrowUp: previous } : {};
  const offending = () => pane.querySelector(".finding .link")?.click();
  const search = () => byId("search").focus();
  return { ...arrows, j: next, k: previous, e: offending, o: () => visit(null), t: switchTheme, "/": search }[key];
}

addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", showAddress);
byId("overview").onclick = () => {
  visit(null);
  revealPane();
};
byId("theme").onclick = switchTheme;
history.scrollRestoration = "manual";
drawHeader(results);
showAddress();
prepareSearch(entries);
