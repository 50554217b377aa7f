// One case: its findings and warnings, and its trace, which is parsed only now.
const leftOut = new Set(run.leftOut);

// A 19-digit id must not be rounded.
function exactNumbers(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

// The page holds one trial's trace, and other trials' events are not in it.
const isDrawn = (finding, result) => !finding.trial || finding.trial === result.trials?.shown;

function drawTrace(result) {
  const source = byId(`trace-${result.place}`);
  const absent = (why) => ({ node: el("p.card.notice", why) });
  if (leftOut.has(result.place)) return absent(`This trace is left out: the page holds ${run.room}. It is in ${result.trace}.`);
  if (!source) return absent(result.trace ? `The trace could not be read from ${result.trace}.` : "This case left no trace.");
  try {
    const findings = result.findings.filter((finding) => isDrawn(finding, result));
    return timeline({ ...result, findings }, JSON.parse(source.textContent, exactNumbers).events);
  } catch {
    return absent(`The trace in ${result.trace} is damaged.`);
  }
}

const eventLink = (event, jump) => event && jump && button("link", () => jump(event), `Go to event ${event}`);

function warningCard({ check, message, event }, jump) {
  return el("div.finding.card.warned", el("div.head", el("code", el("b", check)), eventLink(event, jump)), el("p", message));
}

function findingCard(finding, jump) {
  const link = eventLink(finding.event, jump);
  const where = finding.file && el("span.where", located(finding.file, finding.line));
  const sides = ["expected", "observed"].filter((side) => finding[side] !== null);
  return el(
    `div.finding.card${finding.safety ? "" : ".lesser"}`,
    el("div.head", el("code", el("b", finding.check)), finding.safety && pill("unsafe", "safety"), finding.trial && pill("skipped", `trial ${finding.trial}`), where, link),
    el("p", finding.message),
    sides.length && folded(sides.join(" and "), () => sides.map((side) => labelled(side, finding[side]))),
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
  return section(count, folded("Each trial and its trace", () => el("table.card", each.map(row))));
}

function caseView(result) {
  const { node, jump } = result.status === "skipped" ? {} : drawTrace(result);
  const ran = node ? [`${result.model} model`, duration(result.seconds)] : [];
  const about = [located(result.file, result.line), result.suite, result.role, ...ran, ...result.tags.map((tag) => `#${tag}`)];
  const findings = el("div");
  incrementally(findings, result.findings, (finding) => findingCard(finding, isDrawn(finding, result) && jump));
  return el(
    `article.${result.status}`,
    el("h2", pill(result.status, result.status), el("span", result.title)),
    el("p.about", about.filter(Boolean).join("  ·  ")),
    result.rerun && rerunBox(result.rerun),
    result.skip && el("p.card.notice", `Skipped: ${result.skip}`),
    result.findings.length && section(plural(result.findings.length, "finding"), findings),
    result.warnings.length && section(plural(result.warnings.length, "warning"), result.warnings.map((warning) => warningCard(warning, jump))),
    result.advice && section("Advice", el("p.card", result.advice)),
    result.trials && trialsSection(result.trials),
    bullets("Not checked", result.not_checked),
    node && section(result.trials ? `Timeline of trial ${result.trials.shown}` : "Timeline", jump && factLegend(result), node),
  );
}
