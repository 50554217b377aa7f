// Building blocks. Text only ever becomes a text node.
const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
// On one line, with spaces to wrap at.
const asJson = (value) => JSON.stringify(value, null, 1)?.replace(/,\n */g, ", ").replace(/\n */g, "");
const asText = (value) => (typeof value === "string" ? value : asJson(value));
const located = (file, line) => (line ? `${file}:${line}` : file);
const BATCH = 100;
const FOLD_AT = 600;

function groupBy(items, getKey) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(getKey(item))) groups.set(getKey(item), []);
    groups.get(getKey(item)).push(item);
  }
  return groups;
}

// Controls, and marks that reorder text, are spelled out.
const HIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const visible = (text) => text.replace(HIDDEN, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

// el("p.note", ...children). A child that is false, null, 0 or empty is left out.
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child instanceof Node ? child : visible(String(child)));
  }
  return node;
}

function button(name, onclick, ...children) {
  return Object.assign(el(`button.${name}`, children), { type: "button", onclick });
}

const pill = (tone, text) => el(`span.pill.${tone}`, text);
const section = (title, ...children) => el("section", el("h3", title), children);
const bullets = (title, lines) => lines.length && section(title, el("ul.card", lines.map((line) => el("li", line))));
// A table that is wider than the window scrolls, so that its words stay whole.
const table = (name, ...rows) => el("div.card.scrolls", el(`table.${name}`, rows));
const eventLink = (event, jump) => event && jump && button("link", () => jump(event), `Go to event ${event}`);

// Its content is built when it is first opened.
function folded(summary, build) {
  const node = el("details", el("summary", summary));
  node.addEventListener("toggle", () => node.append(el("div", build())), { once: true });
  return node;
}

function code(value) {
  const text = asText(value) ?? "";
  if (text.length <= FOLD_AT) return el("pre", text);
  const fullText = () => el("pre", typeof value === "string" ? value : JSON.stringify(value, null, 2));
  return el("div", el("pre", `${text.slice(0, FOLD_AT / 2)}…`), folded(`All ${plural(text.length, "character")}`, fullText));
}

const labelled = (label, value) => el("div.pair", el("span", label), code(value));

// Draws items a batch at a time, as their end scrolls into view. Returns reach(index), which gives an item's node.
function incrementally(parent, items, draw) {
  const nodes = [];
  const more = button("more", () => reach(nodes.length), "Show more");
  const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && reach(nodes.length));
  function reach(index) {
    const end = index < nodes.length ? 0 : Math.min(items.length, index + BATCH);
    while (nodes.length < end) nodes.push(parent.insertBefore(draw(items[nodes.length]), more));
    if (nodes.length === items.length) {
      observer.disconnect();
      more.remove();
    }
    return nodes[index];
  }
  parent.replaceChildren(more);
  observer.observe(more);
  reach(0);
  return reach;
}
