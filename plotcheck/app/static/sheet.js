"use strict";

function filter() {
  if (!byId("finder")) return;
  const wanted = byId("search").value.trim().toLowerCase();
  for (const entry of all(".entry")) {
    entry.hidden = !entry.dataset.words.toLowerCase().includes(wanted) || (byId("odd").checked && !("odd" in entry.dataset));
  }
}

// A novel has thousands of facts, so an entry's are laid out only when it is opened.
function unfold(entry) {
  const body = entry.querySelector("template");
  body?.replaceWith(body.content);
}

// Draws the sheet again as the server now has it, with the same entries open and in view.
async function refresh() {
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  if (!fresh.getElementById("entries")) return location.reload();
  const [list, focusable] = [byId("entries"), "#entries :is(button, input):not(details:not([open]) *)"];
  const opened = all(".entry[open]").map((entry) => entry.dataset.name);
  const [top, focused] = [list.scrollTop, all(focusable).indexOf(document.activeElement)];
  for (const id of ["sections", "entries"]) byId(id).replaceChildren(...fresh.getElementById(id).children);
  for (const entry of all("details.entry").filter((entry) => opened.includes(entry.dataset.name))) {
    unfold(entry);
    entry.open = true;
  }
  filter();
  list.scrollTop = top;
  all(focusable)[focused]?.focus({ preventScroll: true });
  showUndo(fresh.getElementById("undo").title);
}

async function change(url, fields) {
  if (byId("sheet").ariaBusy) return;
  byId("sheet").ariaBusy = "true";
  const slow = setTimeout(toast, 2000, "Reading the book again. A long one can take a minute.");
  try {
    const { undone } = await ask(url, fields);
    await refresh();
    if (undone) toast(undone);
  } catch (error) {
    toast(error.message, true);
  }
  clearTimeout(slow);
  byId("sheet").ariaBusy = null;
}

async function showInPlace(link) {
  try {
    byId("context").innerHTML = (await ask(link.href)).html;
  } catch (error) {
    return toast(error.message, true);
  }
  document.querySelector(".jump.shown")?.classList.remove("shown");
  link.classList.add("shown");
  byId("panes").classList.add("second");
  byId("context").querySelector("mark")?.scrollIntoView({ block: "center" });
  if (byId("back").checkVisibility()) byId("reader").focus({ preventScroll: true });
}

byId("entries").addEventListener("click", (event) => {
  const [link, button] = [".jump", "button[data-action]"].map((selector) => event.target.closest(selector));
  if (link) {
    event.preventDefault();
    if (getSelection().isCollapsed) showInPlace(link);
  } else if (button && event.detail < 2) change(button.dataset.action, JSON.parse(button.dataset.fields));
});
byId("entries").addEventListener("toggle", ({ target }) => unfold(target), true);
byId("entries").addEventListener("submit", (event) => {
  event.preventDefault();
  const { action, fields } = event.target.dataset;
  change(action, [...JSON.parse(fields), ...new FormData(event.target)]);
});
byId("finder")?.addEventListener("input", filter);
byId("undo").addEventListener("click", ({ target }) => change(target.dataset.url, {}));
byId("back").addEventListener("click", () => {
  byId("panes").classList.remove("second");
  document.querySelector(".jump.shown")?.focus({ preventScroll: true });
});
filter();
