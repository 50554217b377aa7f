// Puts the page together: the address, the keys and the theme.
const results = run.rows.map((row, place) => {
  const result = { place };
  run.columns.forEach((name, column) => (result[name] = row[column]));
  result.checks = [...new Set(result.findings.map((finding) => finding.check))];
  return result;
});
results.sort((a, b) => run.statuses.indexOf(a.status) - run.statuses.indexOf(b.status) || Math.sign(b.warned) - Math.sign(a.warned));

const pane = document.querySelector("main");
const caseAddress = (result) => (result ? `#${new URLSearchParams({ suite: result.suite, case: result.id })}` : "#overview");
const list = new CaseList(results, visit);

function show(result) {
  list.markCurrent(result, true);
  byId("overview").ariaCurrent = !result;
  pane.replaceChildren(result ? caseView(result) : overviewView(results, showCheck));
  pane.scrollTop = 0;
}

function visit(result) {
  show(result);
  if (location.hash !== caseAddress(result)) history.pushState(null, "", caseAddress(result));
}

function showCheck(check) {
  list.menus.check.value = check;
  list.filter();
  list.step(1);
}

function showAddress() {
  const params = new URLSearchParams(location.hash.slice(1));
  const named = results.find((result) => result.id === params.get("case") && result.suite === params.get("suite"));
  const worst = !location.hash && !run.errors.length && results[0]?.findings.length ? results[0] : null;
  show(named ?? worst);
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
  pane.scrollIntoView();
};
byId("theme").onclick = switchTheme;
drawHeader(results);
showAddress();
