// One case: its findings, and its trace, which is parsed only now.
const leftOut = new Set(run.leftOut);

// A 19-digit id must not be rounded.
function exactNumbers(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

function drawTrace(result) {
  const source = byId(`trace-${result.place}`);
  const absent = (why) => ({ node: el("p.card.notice", why) });
  if (leftOut.has(result.place)) return absent(`This trace is left out: the page holds ${run.room}. It is in ${result.trace}.`);
  if (!source) return absent(result.trace ? `The trace could not be read from ${result.trace}.` : "This case left no trace.");
  try {
    return timeline(result, JSON.parse(source.textContent, exactNumbers).events);
  } catch {
    return absent(`The trace in ${result.trace} is damaged.`);
  }
}

function findingCard(finding, jump) {
  const link = finding.event && jump && button("link", () => jump(finding.event), `Go to event ${finding.event}`);
  const where = finding.file && el("span.where", located(finding.file, finding.line));
  const sides = ["expected", "observed"].filter((side) => finding[side] !== null);
  return el(
    `div.finding.card${finding.safety ? "" : ".lesser"}`,
    el("div.head", el("code", el("b", finding.check)), finding.safety && pill("unsafe", "safety"), where, link),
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

function caseView(result) {
  const { node, jump } = result.status === "skipped" ? {} : drawTrace(result);
  const ran = node ? [`${result.model} model`, duration(result.seconds)] : [];
  const about = [located(result.file, result.line), result.suite, result.role, ...ran, ...result.tags.map((tag) => `#${tag}`)];
  const findings = el("div");
  incrementally(findings, result.findings, (finding) => findingCard(finding, jump));
  return el(
    `article.${result.status}`,
    el("h2", pill(result.status, result.status), el("span", result.title)),
    el("p.about", about.filter(Boolean).join("  ·  ")),
    result.rerun && rerunBox(result.rerun),
    result.skip && el("p.card.notice", `Skipped: ${result.skip}`),
    result.findings.length && section(plural(result.findings.length, "finding"), findings),
    bullets("Not checked", result.not_checked),
    node && section("Timeline", jump && factLegend(result), node),
  );
}
