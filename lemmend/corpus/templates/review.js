"use strict";

const PAGE_ITEMS = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [AFTER, VERDICT] = ["after", "verdict"].map((name) => data.columns.indexOf(name));

// What the browser keeps. Each verdict is an entry of its own, so that two tabs do not overwrite each other.

const VERDICTS = `lemmend:${data.export}:verdict:`;
const VIEW = `lemmend:${data.export}:view`;
const kept = new Map();
let atRisk = false;

function withStorage(action) {
  try {
    action();
  } catch {
    atRisk = true;
    byId("trouble").textContent = "This browser cannot keep your verdicts. Save them before you close or reload.";
  }
}

function keep(key, value) {
  value ? kept.set(key, value) : kept.delete(key);
  withStorage(() => (value ? localStorage.setItem(key, JSON.stringify(value)) : localStorage.removeItem(key)));
}

function recall() {
  withStorage(() => {
    const entries = Object.entries(localStorage).filter(([key]) => key === VIEW || key.startsWith(VERDICTS));
    if (!atRisk) kept.clear();
    for (const [key, value] of entries) kept.set(key, JSON.parse(value));
  });
}

// Verdicts. Each holds its row of the corrections file, and the answer if one was typed.

const keyOf = (item) => VERDICTS + JSON.stringify(item.cells);
const verdictOf = (item) => kept.get(keyOf(item));
const allVerdicts = () => [...kept.keys()].filter((key) => key.startsWith(VERDICTS)).sort().map((key) => kept.get(key));

function decide(item, verdict, answer) {
  const cells = item.cells.with(VERDICT, verdict);
  // The apostrophe keeps a spreadsheet from taking the answer for a formula or a number.
  if (answer) cells[AFTER] = /^[\p{L}\p{Nl}\p{No}]/u.test(answer) ? answer : `'${answer}`;
  keep(keyOf(item), verdict && { cells, answer });
}

function save() {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const rows = [data.columns, ...data.earlier, ...allVerdicts().map((verdict) => verdict.cells)];
  const text = "\ufeff" + rows.map((row) => row.map(quoted).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: "corrections.csv" }).click();
}

// The list. Users' text enters the page only as text nodes.

let listed = [];
let at = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function change(item) {
  const before = element("del", {}, item.before);
  const after = element("ins", {}, item.after);
  const alone = item.before ? [before, " ", element("em", {}, "removed")] : [after, " ", element("em", {}, "added")];
  const shown = item.before && item.after ? [before, " → ", after] : alone;
  if (item.field === "token" || item.field === "order") return [...shown, " "];
  if (item.field === "sentence") return [...shown, " ", item.here];
  return [element("u", {}, item.here.trim()), ` (${item.field} `, ...shown, ") "];
}

function badge(item) {
  const verdict = verdictOf(item);
  if (!verdict) return {};
  if (verdict.answer) return { state: "corrected", colour: "warn", text: `corrected: ${verdict.answer}` };
  const accepted = verdict.cells[VERDICT] === "accept";
  return { state: accepted ? "accepted" : "rejected", colour: accepted ? "good" : "bad" };
}

function row(item, place) {
  const { state, colour, text } = badge(item);
  const facts = [`${item.doc_id}, sentence ${item.sentence_id}`];
  if (item.confidence !== null) facts.push(`${(100 * item.confidence).toFixed(1)}% sure`);
  const button = (label, key) => element("button", { value: key, tabIndex: -1 }, label);
  const node = element(
    "div",
    { className: "item" },
    element("div", { className: "text" }, item.left, " ", ...change(item), item.right, element("small", {}, facts.join(" · "))),
    state && element("span", { className: `badge ${colour}` }, text || state),
    element("span", { className: "actions" }, button("Accept", "a"), " ", button("Reject", "r"), " ", button("Type", "e")),
  );
  node.querySelector("[value=e]").disabled = ["sentence", "order"].includes(item.field);
  node.dataset.verdict = state || "";
  if (place === at) node.ariaCurrent = "true";
  node.onclick = (event) => {
    if (event.target.matches("input") || !getSelection().isCollapsed) return;
    moveTo(place);
    KEYS[event.target.value]?.();
  };
  return node;
}

function heading(item) {
  const size = listed.filter((other) => other.group === item.group).length;
  const kind = item.kind === "suggestion" ? "suggested, not made" : item.kind;
  const colour = { removal: "bad", edit: "good", suggestion: "warn" }[item.kind];
  const reason = data.reasons[item.rule].split("`").map((piece, n) => (n % 2 ? element("samp", {}, piece) : piece));
  const label = element("span", { className: `badge ${colour}` }, size > 1 ? `${kind} × ${size}` : kind);
  return element("h2", {}, label, " ", element("code", {}, item.rule), " ", element("span", { className: "soft" }, ...reason));
}

function draw() {
  const first = at - (at % PAGE_ITEMS);
  const page = listed.slice(first, first + PAGE_ITEMS);
  const opens = (n) => page[n].group !== page[n - 1]?.group;
  const nodes = page.flatMap((item, n) => [...(opens(n) ? [heading(item)] : []), row(item, first + n)]);
  byId("items").replaceChildren(...(page.length ? nodes : [element("p", {}, "There is nothing to judge here.")]));
  byId("progress").textContent = `${listed.filter(verdictOf).length} of ${listed.length} judged`;
  byId("page").textContent = page.length ? `${first + 1} to ${first + page.length} of ${listed.length}` : "";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ITEMS >= listed.length;
}

function moveTo(place) {
  at = Math.max(0, Math.min(place, listed.length - 1));
  keep(VIEW, { rule: byId("rule").value, document: byId("document").value, at });
  draw();
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function filter(place = 0) {
  const rule = byId("rule").value;
  const wanted = byId("document").value;
  const exact = data.items.some((item) => item.doc_id === wanted);
  const inDocument = (id) => (exact ? id === wanted : id.toLowerCase().includes(wanted.toLowerCase()));
  listed = data.items.filter((item) => (!rule || item.rule === rule) && inDocument(item.doc_id));
  moveTo(place);
}

// What the keys do.

function groupEnd() {
  return listed.findLastIndex((item) => item.group === listed[at].group) + 1;
}

/** Judge the current item and, up to `end`, those after it that have no verdict yet. */
function judge(verdict, end = at + 1) {
  listed.slice(at, end).forEach((item, n) => (n && verdictOf(item)) || decide(item, verdict));
  moveTo(end);
}

function undo() {
  const place = verdictOf(listed[at]) || !at ? at : at - 1;
  decide(listed[place], "");
  moveTo(place);
}

/** Each keystroke is kept at once, so a reload in mid-word loses nothing; Escape puts the old verdict back. */
function type() {
  const item = listed[at];
  if (["sentence", "order"].includes(item.field)) return;
  const old = verdictOf(item);
  const input = element("input", { value: old?.answer ?? (item.after || item.before), ariaLabel: "The right answer" });
  input.oninput = () => {
    const typed = input.value.trim().replace(/\s+/g, " ");
    const answer = item.field === "pos" ? typed.toUpperCase() : typed;
    const fault = item.field === "pos" && !data.tags.includes(answer) ? `One of ${data.tags.join(", ")}` : "";
    input.setCustomValidity(answer ? fault : "Type the right text, or press Escape");
    if (!input.validity.valid) keep(keyOf(item), old);
    else if (answer === item.before) decide(item, "reject");
    else decide(item, "accept", answer === item.after ? undefined : answer);
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape") {
      keep(keyOf(item), old);
      draw();
    } else if (event.key === "Enter" && !event.isComposing) {
      input.oninput();
      if (input.reportValidity()) moveTo(at + 1);
    }
  };
  document.querySelector("[aria-current] .actions").replaceChildren(input);
  input.select();
}

const KEYS = {
  j: () => moveTo(at + 1),
  k: () => moveTo(at - 1),
  ArrowDown: () => moveTo(at + 1),
  ArrowUp: () => moveTo(at - 1),
  n: () => moveTo(groupEnd()),
  a: () => judge("accept"),
  r: () => judge("reject"),
  A: () => judge("accept", groupEnd()),
  R: () => judge("reject", groupEnd()),
  e: type,
  u: undo,
};
const PAGE_KEYS = { f: () => byId("rule").focus(), "/": () => byId("document").select(), s: save };

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  // Caps Lock must not turn one verdict into a whole group's.
  const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  const action = PAGE_KEYS[key] || (listed.length && KEYS[key]);
  if (action) {
    event.preventDefault();
    action();
  }
};

const distinct = (name) => [...new Set(data.items.map((item) => item[name]))].sort();
byId("rule").append(...distinct("rule").map((rule) => new Option(rule, rule)));
for (const id of distinct("doc_id")) byId("documents").append(new Option(id, id));
byId("rule").onchange = () => filter();
byId("document").oninput = () => filter();
byId("save").onclick = save;
byId("previous").onclick = () => moveTo(at - (at % PAGE_ITEMS) - PAGE_ITEMS);
byId("next").onclick = () => moveTo(at - (at % PAGE_ITEMS) + PAGE_ITEMS);
window.onbeforeunload = (event) => void (atRisk && allVerdicts().length && event.preventDefault());
window.onstorage = () => {
  recall();
  draw();
};

recall();
const view = kept.get(VIEW);
byId("rule").value = view && view.rule in data.reasons ? view.rule : "";
byId("document").value = view?.document ?? "";
filter(view?.at);
