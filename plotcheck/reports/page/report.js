"use strict";

const STORAGE_KEY = "plotcheck-dismissed-1";
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const numbers = (text) => (text ? text.split(" ").map(Number) : []);

const book = byId("book");
const findings = all(".finding").map((card, index) => ({
  card,
  arc: byId(`arc-${index}`),
  quotes: all(".quote.passage", card).concat(all(".quote.evidence", card)),
  id: card.dataset.id,
  kind: card.dataset.kind,
  confidence: Number(card.dataset.confidence),
  characters: JSON.parse(card.dataset.characters),
}));
const marks = all("#book mark").map((element) => ({
  element,
  passageOf: numbers(element.dataset.passage).map((index) => findings[index]),
  evidenceOf: numbers(element.dataset.evidence).map((index) => findings[index]),
}));

let dismissed = storedDismissals() ?? new Set();
let current = null;
let shownQuote = 0;
let lastDismissed = null;

// Some browsers refuse storage to a local file. Dismissals then last until the page is closed.
function storedDismissals() {
  try {
    return new Set(JSON.parse(localStorage.getItem(STORAGE_KEY)));
  } catch {
    return null;
  }
}

function storeDismissals() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...dismissed]));
  } catch {
    byId("export").title = "This browser will not remember dismissals: export them before you close the page.";
  }
}

function isVisible(finding) {
  const [kind, character] = [byId("kind").value, byId("character").value];
  return (
    (!kind || finding.kind === kind) &&
    (!character || finding.characters.includes(character)) &&
    finding.confidence >= Number(byId("confidence").value) &&
    (byId("show-dismissed").checked || !dismissed.has(finding.id))
  );
}

function draw() {
  const visible = new Set(findings.filter(isVisible));
  if (!visible.has(current)) current = null;
  for (const finding of findings) {
    finding.card.hidden = !visible.has(finding);
    finding.arc.classList.toggle("out", !visible.has(finding));
    for (const element of [finding.card, finding.arc]) {
      element.classList.toggle("current", finding === current);
      element.classList.toggle("dismissed", dismissed.has(finding.id));
    }
    finding.quotes.forEach((quote, index) => quote.classList.toggle("shown", finding === current && index === shownQuote));
    const [button, label] = [finding.card.querySelector(".dismiss"), dismissed.has(finding.id) ? "Restore" : "Dismiss"];
    if (button.textContent !== label) button.textContent = label;
  }
  for (const { element, passageOf, evidenceOf } of marks) {
    const isPassage = !evidenceOf.includes(current) && passageOf.some((finding) => visible.has(finding));
    element.classList.toggle("passage", isPassage);
    element.classList.toggle("evidence", !isPassage && evidenceOf.some((finding) => visible.has(finding)));
    element.classList.toggle("current", passageOf.includes(current) || evidenceOf.includes(current));
  }
  const count = findings.filter((finding) => dismissed.has(finding.id)).length;
  byId("count").textContent = `Findings shown: ${visible.size} of ${findings.length}` + (count ? `, ${count} dismissed` : "");
  byId("export").disabled = !count;
  byId("nothing").hidden = visible.size > 0;
  byId("confidence-shown").textContent = `${byId("confidence").value}%`;
}

function scrollBookTo(element, block) {
  element.scrollIntoView({ block });
  // Blocks take their true height only once they are in view, which moves the target.
  requestAnimationFrame(() => requestAnimationFrame(() => element.scrollIntoView({ block })));
}

function select(finding, quote = 0, { scrollBook = true, focus = true } = {}) {
  [current, shownQuote] = [finding, quote];
  draw();
  if (!finding) return;
  // The last arc is drawn on top.
  finding.arc.parentNode.append(finding.arc);
  finding.card.scrollIntoView({ block: "nearest" });
  if (focus) finding.card.focus({ preventScroll: true });
  if (scrollBook) scrollBookTo(byId(finding.quotes[quote].dataset.target), "center");
}

function neighbour(step) {
  const visible = findings.filter(isVisible);
  return current ? visible[visible.indexOf(current) + step] : visible.at(step > 0 ? 0 : -1);
}

function toggleDismissal(finding) {
  const next = finding === current ? (neighbour(1) ?? neighbour(-1)) : current;
  if (!dismissed.delete(finding.id)) dismissed.add(finding.id);
  lastDismissed = dismissed.has(finding.id) ? finding : null;
  storeDismissals();
  select(isVisible(finding) ? finding : next);
}

function exportDismissals() {
  const { header, earlier } = byId("export").dataset;
  const lines = findings.filter((finding) => dismissed.has(finding.id)).map((finding) => finding.id);
  const text = [header, ...new Set([...earlier.split(" ").filter(Boolean), ...lines]), ""].join("\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = "dismissed.txt";
  link.click();
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

function showReadingPlace() {
  const frame = book.getBoundingClientRect();
  const middle = frame.top + frame.height / 2;
  const block = all("section", book).findLast((section) => section.getBoundingClientRect().top <= middle);
  if (!block) return;
  const { top, height } = block.getBoundingClientRect();
  const [from, to] = numbers(block.dataset.map);
  byId("here").style.left = `${from + (to - from) * Math.min(1, (middle - top) / height)}%`;
}

const KEYS = {
  j: () => select(neighbour(1) ?? current),
  k: () => select(neighbour(-1) ?? current),
  e: () => current && select(current, (shownQuote + 1) % current.quotes.length),
  d: () => current && toggleDismissal(current),
  u: () => lastDismissed && toggleDismissal(lastDismissed),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const arrows = event.target.closest(".finding") ? { ArrowDown: "j", ArrowUp: "k" } : {};
  const action = KEYS[arrows[event.key] ?? event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

for (const finding of findings) {
  finding.arc.addEventListener("click", () => select(finding));
  finding.card.addEventListener("click", ({ target }) => {
    const quote = finding.quotes.indexOf(target.closest(".quote"));
    if (target.closest(".dismiss")) toggleDismissal(finding);
    else if (quote >= 0 || finding !== current) select(finding, Math.max(quote, 0), { focus: quote < 0 });
  });
}

// A first click on a marked sentence picks its finding, and a second one jumps to the other side.
for (const { element, passageOf, evidenceOf } of marks) {
  element.addEventListener("click", () => {
    const owners = [...passageOf, ...evidenceOf].filter(isVisible);
    const sideOf = (finding) => (passageOf.includes(finding) ? 0 : 1);
    if (owners.includes(current)) select(current, (sideOf(current) + 1) % Math.min(2, current.quotes.length));
    else if (owners.length) select(owners[0], sideOf(owners[0]), { scrollBook: false });
  });
}

for (const link of all("#chapters a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    scrollBookTo(byId(link.hash.slice(1)), "start");
  });
}

for (const type of ["input", "change"]) byId("filters").addEventListener(type, draw);
byId("export").addEventListener("click", exportDismissals);
byId("theme").addEventListener("click", switchTheme);
book.addEventListener("scroll", showReadingPlace, { passive: true });
// Another report may be open in another tab.
addEventListener("storage", () => {
  dismissed = storedDismissals() ?? dismissed;
  draw();
});
select(neighbour(1) ?? null);
