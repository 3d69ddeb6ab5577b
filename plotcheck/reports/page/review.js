"use strict";

// Working through the findings. `store` keeps the decisions: in the browser for a report, and on disk for the app.
//   store.get(id) -> {status, reason} or undefined     store.set(id, decision)
//   store.undo() -> the id that changed, or a promise of it     store.onChange is set here
function startReview(store) {
  const book = byId("book");
  const quotes = new Map();
  const findings = all(".finding").map((card) => {
    const finding = { ...card.dataset, card, characters: JSON.parse(card.dataset.characters) };
    finding.quotes = all(".quote", card).map((element, index) => {
      const { key, position } = element.dataset;
      quotes.set(key, { finding, index, element, position: Number(position), isPassage: element.matches(".passage"), marks: [] });
      return quotes.get(key);
    });
    return finding;
  });
  const marks = all("mark[data-quotes]", book).map((element) => {
    const [owners, clashes] = [element.dataset.quotes, element.dataset.clash].map((keys) => keys?.split(" ").map((key) => quotes.get(key)) ?? []);
    for (const quote of owners) quote.marks.push(element);
    return { element, owners, clashes };
  });
  const map = new BookMap(findings, select);
  // A card that was just decided folds up where it is, so that nothing moves under the pointer.
  const lingering = new Set();
  let current = null;
  let shownQuote = 0;

  const statusOf = (finding) => store.get(finding.id)?.status ?? "open";
  const FILTERS = {
    status: (finding, value) => statusOf(finding) === value,
    age: (finding, value) => finding.age === value,
    kind: (finding, value) => finding.kind === value,
    character: (finding, value) => finding.characters.includes(value),
    confidence: (finding, value) => Number(finding.confidence) >= Number(value),
  };

  function addOptions(select, values) {
    const count = (value) => values.filter((other) => other === value).length;
    const ordered = [...new Set(values)].map((value) => [value, count(value)]).sort((one, other) => other[1] - one[1]);
    for (const [value] of ordered) select.add(new Option(value[0].toUpperCase() + value.slice(1), value));
    select.hidden = !ordered.length;
  }

  function chosenFilters() {
    const chosen = all("#filters select").map((select) => [select.id, select.value]);
    return { ...Object.fromEntries(chosen), status: document.querySelector("[name=status]:checked").value };
  }

  const passes = (finding, chosen) => Object.entries(chosen).every(([name, value]) => !value || FILTERS[name](finding, value));

  function write(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  // Each choice says how many findings it would leave, under the other filters.
  function drawCounts(chosen) {
    const count = (name, value) => findings.filter((finding) => passes(finding, { ...chosen, [name]: value })).length;
    for (const input of all("[name=status]")) write(input.nextElementSibling, String(count("status", input.value)));
    for (const option of all("#filters option:not([value=''])")) {
      option.dataset.label ??= option.textContent;
      write(option, `${option.dataset.label} (${count(option.parentNode.id, option.value)})`);
    }
  }

  function drawCard(finding) {
    const { card, arc } = finding;
    const { status = "open", reason = "" } = store.get(finding.id) ?? {};
    card.hidden = !finding.isShown && !lingering.has(finding);
    card.classList.toggle("folded", !finding.isShown);
    if (card.dataset.state !== status) card.dataset.state = status;
    arc.classList.toggle("out", !finding.isShown);
    for (const element of [card, arc]) element.classList.toggle("current", finding === current);
    for (const quote of finding.quotes) quote.element.classList.toggle("shown", finding === current && quote.index === shownQuote);
    write(card.querySelector(".verdict"), { open: "", fixed: "Fixed", dismissed: "Dismissed" }[status]);
    if (status === "dismissed") {
      const row = card.querySelector(".reason") ?? card.appendChild(byId("reason").content.firstElementChild.cloneNode(true));
      const [chips, input] = [all(".chip", row), row.querySelector("input")];
      for (const chip of chips) chip.ariaPressed = String(chip.textContent === reason);
      if (input !== document.activeElement) input.value = chips.some((chip) => chip.textContent === reason) ? "" : reason;
    }
    // Only one card is in the way of the Tab key, so that the manuscript is a few presses off.
    const stop = finding === current || (!card.hidden && !finding.isShown) ? 0 : -1;
    if (stop === 0 || stop !== finding.stop) for (const element of [card, ...all("button, input, summary, .quote", card)]) element.tabIndex = stop;
    finding.stop = stop;
  }

  function draw() {
    const chosen = chosenFilters();
    for (const finding of findings) finding.isShown = passes(finding, chosen);
    if (!current?.isShown) current = null;
    findings.forEach(drawCard);
    for (const { element, owners, clashes } of marks) {
      const owner = owners.find((quote) => quote.finding === current) ?? owners.find((quote) => quote.finding.isShown);
      const names = owner ? [owner.isPassage ? "passage" : "evidence", owner.finding === current && "current", clashes.includes(owner) && "clash"] : [];
      const wanted = names.filter(Boolean).join(" ");
      if (element.className !== wanted) element.className = wanted;
    }
    drawCounts(chosen);
    const isDone = chosen.status === "open" && findings.every((finding) => statusOf(finding) !== "open");
    byId("nothing").hidden = findings.some((finding) => finding.isShown);
    write(byId("nothing"), !findings.length ? "No findings." : isDone ? "You have been through them all." : "Nothing to show here.");
  }

  function scrollBookTo(element, block) {
    element?.scrollIntoView({ block });
    // Blocks take their true height only once they are in view, which moves the target.
    requestAnimationFrame(() => requestAnimationFrame(() => element?.scrollIntoView({ block })));
  }

  function select(finding, quote = 0, { scrollBook = true, scrollList = true, focus = true } = {}) {
    [current, shownQuote] = [finding ?? null, quote];
    draw();
    if (!current) return;
    // The last arc is drawn on top.
    map.svg.append(finding.arc);
    const { element, marks } = finding.quotes[quote];
    element.closest("details")?.setAttribute("open", "");
    if (scrollList) for (const each of [finding.card, element]) each.scrollIntoView({ block: "nearest" });
    if (focus && !book.contains(document.activeElement)) finding.card.focus({ preventScroll: true });
    if (scrollBook) scrollBookTo(marks[0], "center");
  }

  function neighbour(step, from = current) {
    const shown = findings.filter((finding) => finding.isShown || finding === from);
    return from ? shown[shown.indexOf(from) + step] : shown.at(step > 0 ? 0 : -1);
  }

  function decide(finding, status, scrollList) {
    const next = current && current !== finding ? current : (neighbour(1, finding) ?? neighbour(-1, finding));
    lingering.add(finding);
    store.set(finding.id, { status, reason: "" });
    const stays = passes(finding, chosenFilters());
    if (stays || next !== current) select(stays ? finding : next, 0, { scrollList });
    else draw();
  }

  async function undo() {
    const id = await store.undo();
    const finding = findings.find((each) => each.id === id);
    draw();
    if (finding?.isShown) select(finding);
  }

  // On a narrow screen, only one of the panes is in view.
  function showPane(isBook) {
    byId("review").classList.toggle("second", isBook);
    (isBook ? book : (current?.card ?? byId("to-book"))).focus({ preventScroll: true });
  }

  function showReadingPlace() {
    const frame = book.getBoundingClientRect();
    const middle = frame.top + frame.height / 2;
    const block = all("section", book).findLast((section) => section.getBoundingClientRect().top <= middle);
    if (!block) return;
    const { top, height } = block.getBoundingClientRect();
    const [from, to] = block.dataset.map.split(" ").map(Number);
    byId("here").style.left = `${from + (to - from) * Math.min(1, (middle - top) / height)}%`;
  }

  const isNarrow = () => byId("to-book").checkVisibility();
  const isSelectingText = () => !getSelection().isCollapsed;
  const findingOf = (element) => findings.find((finding) => finding.card.contains(element));

  function toggle(status, target) {
    const finding = findingOf(target) ?? current;
    if (finding?.card.querySelector(`[data-status=${status}]`)) decide(finding, statusOf(finding) === status ? "open" : status, true);
  }

  const KEYS = {
    j: () => select(neighbour(1) ?? current),
    k: () => select(neighbour(-1) ?? current),
    e: () => current && select(current, (shownQuote + 1) % current.quotes.length),
    d: (event) => event.repeat || toggle("dismissed", event.target),
    f: (event) => event.repeat || toggle("fixed", event.target),
    u: undo,
    m: (event) => showPane(!book.contains(event.target)),
  };

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
    if (target.matches(".reason input") && key === "Enter") return (current?.card ?? book).focus({ preventScroll: true });
    if (target.matches("select, input[type=text]")) return;
    const inCard = target.closest(".finding") ? { ArrowDown: KEYS.j, ArrowUp: KEYS.k } : {};
    const onQuote = target.matches(".quote") ? { Enter: () => target.click(), " ": () => target.click() } : {};
    const action = { ...inCard, ...onQuote }[key] ?? KEYS[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action(event);
  });

  for (const finding of findings) {
    const { card, id } = finding;
    card.addEventListener("click", ({ target, detail }) => {
      const quote = finding.quotes.find(({ element }) => element.contains(target));
      // The second click of a double click may land on whatever has taken the first one's place.
      if (detail > 1) return;
      if (target.dataset.status) decide(finding, target.dataset.status, false);
      else if (target.matches(".chip")) {
        store.set(id, { status: "dismissed", reason: target.ariaPressed === "true" ? "" : target.textContent });
        current?.card.focus({ preventScroll: true });
      } else if (finding.isShown && !isSelectingText() && !target.closest(".reason") && (quote || finding !== current)) {
        select(finding, quote?.index ?? 0, { scrollList: false, focus: !quote });
        if (quote && isNarrow()) showPane(true);
      }
    });
    card.addEventListener("change", ({ target }) => store.set(id, { status: "dismissed", reason: target.value.trim() }));
  }

  // A click on a marked sentence picks its finding, and leaves the manuscript where it is.
  for (const { element, owners } of marks) {
    element.addEventListener("click", () => {
      const shown = owners.filter((quote) => quote.finding.isShown);
      const quote = shown[(shown.findIndex((each) => each.finding === current) + 1) % shown.length];
      if (quote && !isSelectingText()) select(quote.finding, quote.index, { scrollBook: false });
    });
  }

  byId("chapters").addEventListener("click", (event) => {
    event.preventDefault();
    if (!event.target.hash) return;
    if (isNarrow()) showPane(true);
    scrollBookTo(byId(event.target.hash.slice(1)), "start");
  });
  byId("filters").addEventListener("change", () => {
    lingering.clear();
    draw();
    if (!current) select(neighbour(1), 0, { focus: false });
  });
  byId("undo").addEventListener("click", undo);
  byId("to-book").addEventListener("click", () => showPane(true));
  byId("to-findings").addEventListener("click", () => showPane(false));
  book.addEventListener("scroll", showReadingPlace, { passive: true });

  addOptions(byId("kind"), findings.map((finding) => finding.kind));
  addOptions(byId("character"), findings.flatMap((finding) => finding.characters));
  store.onChange = draw;
  draw();
  select(neighbour(1), 0, { scrollList: false });
}
