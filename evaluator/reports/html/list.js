// The list of cases, with its filters and search.
const FACETS = { role: (result) => [result.role], suite: (result) => [result.suite], check: (result) => result.checks };
const searchable = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function searchText(result) {
  const findings = result.findings.map((finding) => finding.message);
  const warnings = result.warnings.flatMap((warning) => [warning.check, warning.message]);
  const parts = [result.id, result.title, result.suite, result.file, result.skip, result.trials?.count, result.tags, result.checks, findings, warnings];
  return (result.words ??= searchable(parts.flat().join("\n")));
}

class CaseList {
  statuses = new Set();
  onlyWarned = false;
  menus = {};
  current = null;

  constructor(results, open) {
    Object.assign(this, { results, open });
    const counts = tally(results, (result) => [result.status]);
    for (const status of run.statuses.filter((name) => counts.has(name))) this.addStatusChip(status, counts.get(status));
    this.addWarningChip(results.filter((result) => result.warned).length);
    for (const facet in FACETS) this.addMenu(facet);
    byId("search").oninput = () => this.filter();
    this.filter();
  }

  addStatusChip(status, count) {
    this.addChip(status, status, count, () => {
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
    const words = searchable(byId("search").value).split(/\s+/).filter(Boolean);
    const chosen = Object.entries(this.menus).filter(([, menu]) => menu.selectedIndex > 0).map(([facet, menu]) => [FACETS[facet], menu.value]);
    this.shown = this.results.filter((result) =>
      (!this.statuses.size || this.statuses.has(result.status)) &&
      (!this.onlyWarned || result.warned) &&
      chosen.every(([getValues, value]) => getValues(result).includes(value)) &&
      words.every((word) => searchText(result).includes(word)));
    byId("cases").scrollTop = 0;
    this.reach = incrementally(byId("cases"), this.shown, (result) => this.row(result));
    if (!this.shown.length) byId("cases").append(el("p.empty", this.results.length ? "No case matches." : "No case ran."));
    byId("matches").textContent = `${this.shown.length.toLocaleString("en")} of ${plural(this.results.length, "case")}`;
    this.markCurrent(this.current);
  }

  row(result) {
    const why = [result.trials?.count, ...result.checks].filter(Boolean).join(", ") || result.skip;
    const mark = result.warnings.length && [" · ", el("b.mark.warned", `△ ${plural(result.warnings.length, "warning")}`)];
    const below = el("span.sub", el("span.status", result.status), mark, ` · ${why || `${result.suite} · ${result.role}`}`);
    const choose = () => {
      this.open(result);
      pane.scrollIntoView(); // In a narrow window it lies under the list.
    };
    const row = button(`case.${result.status}`, choose, el("span.dot"), el("span.title", result.title), below);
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
