// The list of cases, with its filters and search.
const FACETS = {
  role: (result) => (result.role ? [result.role] : []),
  suite: (result) => [result.suite],
  check: (result) => result.checks,
  ...(run.baseline && { change: (result) => [result.change ? changeLabel(result.change) : "unchanged"] }),
};

class CaseList {
  statuses = new Set();
  onlyWarned = false;
  menus = {};
  selection = null; // The cases that a link of the overview led to.
  current = null;

  constructor(results, open) {
    Object.assign(this, { results, open });
    for (const [label, cases] of groupBy(results, statusLabel)) this.addStatusChip(statusTone(cases[0]), label, cases.length);
    this.addWarningChip(results.filter((result) => result.warned).length);
    for (const facet in FACETS) this.addMenu(facet);
    byId("search").oninput = () => this.filter();
    byId("selection").onclick = () => this.select(null);
    this.filter();
  }

  // Shows only these cases, or all if they are null. No earlier filter is left to hide one.
  select(cases, label) {
    this.selection = cases && new Set(cases);
    this.statuses.clear();
    this.onlyWarned = false;
    byId("search").value = "";
    for (const menu of Object.values(this.menus)) menu.selectedIndex = 0;
    for (const chip of byId("statuses").children) chip.setAttribute("aria-pressed", false);
    byId("selection").hidden = !cases;
    byId("selection").replaceChildren(el("span", `Only: ${label}`), el("b", "Show all"));
    this.filter();
  }

  addStatusChip(tone, status, count) {
    this.addChip(tone, status, count, () => {
      if (!this.statuses.delete(status)) this.statuses.add(status);
      return this.statuses.has(status);
    });
  }

  addWarningChip(count) {
    if (count) this.addChip("warned", "with warnings", count, () => (this.onlyWarned = !this.onlyWarned));
  }

  // toggle() switches the chip's filter, and returns whether it is on.
  addChip(tone, label, count, toggle) {
    const chip = button(`chip.${tone}`, () => {
      chip.setAttribute("aria-pressed", toggle());
      this.filter();
    }, el("span.dot"), el("b", count.toLocaleString("en")), ` ${label}`);
    chip.setAttribute("aria-pressed", false);
    byId("statuses").append(chip);
  }

  addMenu(facet) {
    const option = ([value, count]) => Object.assign(el("option", `${value} (${count})`), { value });
    const menu = el("select", el("option", `Any ${facet}`), [...tally(this.results, FACETS[facet])].sort().map(option));
    menu.setAttribute("aria-label", facet);
    menu.onchange = () => this.filter();
    this.menus[facet] = byId("menus").appendChild(menu);
  }

  filter() {
    const query = byId("search").value;
    const chosen = Object.entries(this.menus).filter(([, menu]) => menu.selectedIndex > 0).map(([facet, menu]) => [FACETS[facet], menu.value]);
    this.shown = searchCases(this.results, query).filter((result) =>
      (!this.selection || this.selection.has(result)) &&
      (!this.statuses.size || this.statuses.has(statusLabel(result))) &&
      (!this.onlyWarned || result.warned) &&
      chosen.every(([getValues, value]) => getValues(result).includes(value)));
    byId("cases").scrollTop = 0;
    this.reach = incrementally(byId("cases"), this.shown, (result) => this.row(result));
    if (!this.shown.length) byId("cases").append(el("p.empty", this.results.length ? "No case matches." : "No case ran."));
    byId("matches").textContent = `${this.shown.length.toLocaleString("en")} of ${plural(this.results.length, "case")}`;
    if (query && leftOut.size) byId("matches").append(`; ${plural(leftOut.size, "trace")} not searched`);
    this.markCurrent(this.current);
  }

  row(result) {
    const why = [result.trials?.count, ...result.checks].filter(Boolean).join(", ") || result.skip || result.outcome;
    const mark = result.warnings.length && [" · ", el("b.mark.warned", `△ ${plural(result.warnings.length, "warning")}`)];
    const below = el("span.sub", changeBadge(result.change), el("span.status", statusLabel(result)), mark, ` · ${why || `${result.suite} · ${result.role}`}`);
    const choose = () => {
      this.open(result);
      revealPane();
    };
    const row = button(`case.${statusTone(result)}`, choose, el("span.dot"), el("span.title", result.title), below);
    row.tabIndex = -1;
    row.ariaCurrent = result === this.current;
    return row;
  }

  // The list is one stop for the Tab key; the arrows move within it.
  markCurrent(result, reveal = false) {
    this.current = result;
    const place = this.shown.indexOf(result);
    for (const row of byId("cases").querySelectorAll('[tabindex="0"], [aria-current="true"]')) {
      Object.assign(row, { tabIndex: -1, ariaCurrent: false });
    }
    const row = place >= 0 && (reveal || place < BATCH) ? this.reach(place) : null;
    const stop = row ?? this.reach(0);
    if (stop) stop.tabIndex = 0;
    if (row) row.ariaCurrent = true;
    if (reveal) row?.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    const place = Math.max(0, this.shown.indexOf(this.current) + by);
    if (place >= this.shown.length) return;
    this.open(this.shown[place]);
    this.reach(place).focus();
  }
}
