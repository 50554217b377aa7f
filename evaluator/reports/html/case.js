// One case: its findings and warnings, and its trace, which is parsed only now.
const leftOut = new Set(run.leftOut);

const statusLabel = (result) => (result.xfail ? "known failure" : result.status);
const statusTone = (result) => (result.xfail ? "xfail" : result.status);
const hasRun = (result) => result.status !== "skipped" || result.xfail;

// The page holds one trial's trace, and other trials' events are not in it.
const isDrawn = (finding, result) => !finding.trial || finding.trial === result.trials?.shown;

function drawTrace(result) {
  const absent = (why) => ({ node: el("p.card.notice", why) });
  if (leftOut.has(result.place)) return absent(`This trace is left out: the page holds ${run.room}. It is in ${result.trace}.`);
  try {
    const view = readTrace(result);
    if (view) return timeline(view);
    return absent(result.trace ? `The trace could not be read from ${result.trace}.` : "This case left no trace.");
  } catch {
    return absent(`The trace in ${result.trace} is damaged.`);
  }
}

function warningCard({ check, message, event }, jump) {
  return el("div.finding.card.warned", el("div.head", el("code", el("b", check)), eventLink(event, jump)), el("p", message));
}

// Returns each finding once, as a list of its repeats in the trials. The drawn trial's findings come first.
function groupFindings(findings) {
  const groups = [];
  for (const ofRule of groupBy(findings, ({ check, file, line, expected }) => JSON.stringify([check, file, line, expected])).values()) {
    const ofThisRule = [];
    for (const ofTrial of groupBy(ofRule, (finding) => finding.trial).values()) {
      const open = new Set(ofThisRule);
      const join = (finding, fits) => {
        const group = [...open].find(fits);
        group?.push(finding);
        return open.delete(group);
      };
      // A finding joins a group with the same message, or else any group that this trial has not joined yet.
      const reworded = ofTrial.filter((finding) => !join(finding, ([first]) => first.message === finding.message));
      for (const finding of reworded) if (!join(finding, () => true)) ofThisRule.push([finding]);
    }
    groups.push(...ofThisRule);
  }
  return groups.sort(([a], [b]) => findings.indexOf(a) - findings.indexOf(b));
}

function trialsLabel(group, result) {
  const numbers = group.map((finding) => finding.trial).sort((a, b) => a - b);
  if (numbers.length === result.trials.each.length) return `all ${numbers.length} trials`;
  return `${numbers.length > 1 ? "trials" : "trial"} ${numbers.join(", ")}`;
}

function findingCard(group, result, jump) {
  const [finding] = group;
  const link = isDrawn(finding, result) && eventLink(finding.event, jump);
  const where = finding.file && el("span.where", located(finding.file, finding.line));
  const sides = ["expected", "observed"].filter((side) => finding[side] !== null);
  const trials = result.trials && pill("skipped", trialsLabel(group, result));
  const differing = group.filter((other) => other.message !== finding.message || other.observed !== finding.observed);
  const difference = (other) => labelled(`trial ${other.trial}`, other.message === finding.message ? other.observed : other.message);
  return el(
    `div.finding.card${finding.safety ? "" : ".lesser"}`,
    el("div.head", el("code", el("b", finding.check)), finding.safety && pill("unsafe", "safety"), trials, where, link),
    el("p", finding.message),
    sides.length && folded(sides.join(" and "), () => sides.map((side) => labelled(side, finding[side]))),
    differing.length && folded(`how it differs in ${plural(differing.length, "other trial")}`, () => differing.map(difference)),
  );
}

function rerunBox(command) {
  const text = el("code", command);
  const copy = button("copy", async () => {
    getSelection().selectAllChildren(text);
    copy.textContent = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(command))
      .then(() => "Copied", () => "Selected");
  }, "Copy");
  return el("div.rerun", text, copy);
}

function trialsSection({ count, each }) {
  const row = ({ trial, status, seconds, trace }) => el("tr", el("td", `Trial ${trial}`), el("td", pill(status, status)), el("td", trace ?? "no trace"), el("td.count", duration(seconds)));
  return section(count, folded("Each trial and its trace", () => table("trials", each.map(row))));
}

function aboutCase(result) {
  const ran = hasRun(result) && result.status !== "advice" ? [`${result.model} model`, duration(result.seconds)] : [];
  const id = result.id !== result.title && result.id;
  return [id, located(result.file, result.line), result.suite, result.role, ...ran, ...result.tags.map((tag) => `#${tag}`)].filter(Boolean);
}

function caseView(result) {
  const { node, jump } = hasRun(result) ? drawTrace(result) : {};
  const groups = groupFindings(result.findings);
  const findings = el("div");
  incrementally(findings, groups, (group) => findingCard(group, result, jump));
  return el(
    `article.${statusTone(result)}`,
    el("h2", pill(statusTone(result), statusLabel(result)), el("span", result.title)),
    el("p.about", aboutCase(result).join("  ·  ")),
    result.rerun && rerunBox(result.rerun),
    result.skip && el("p.card.notice", `${result.xfail ? "Known to fail (xfail), so it counts as skipped" : "Skipped"}: ${result.skip}`),
    result.outcome && section("What happened, which doesn't change the verdict", el("p.card.notice", result.outcome)),
    groups.length && section(plural(groups.length, "finding"), findings),
    result.warnings.length && section(plural(result.warnings.length, "warning"), result.warnings.map((warning) => warningCard(warning, jump))),
    result.advice && section("Advice", el("p.card.notice", result.advice)),
    result.change && changeSection(result.change, jump),
    result.trials && trialsSection(result.trials),
    bullets("Not checked", result.not_checked),
    node && section(result.trials ? `Timeline of trial ${result.trials.shown}` : "Timeline", jump && factLegend(result), node),
  );
}
