"use strict";

// A GET, or with `fields` a POST. It throws the server's own words for what went wrong.
async function ask(url, fields) {
  const body = fields instanceof FormData ? fields : fields && new URLSearchParams(fields);
  let response;
  try {
    response = await fetch(url, { method: body ? "POST" : "GET", body, headers: { Accept: "application/json" } });
  } catch {
    throw new Error("plotcheck is not running. Start it again, and reload this page.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? "plotcheck met a fault of its own.");
  return answer;
}

function tell(element, lines, isWarning = false) {
  element.replaceChildren(...[lines].flat().map((line) => Object.assign(document.createElement("div"), { textContent: line })));
  element.classList.toggle("warning", isWarning);
  element.hidden = false;
}

// A warning stays until it is clicked.
function toast(message, isWarning = false) {
  tell(byId("toast"), message, isWarning);
  clearTimeout(toast.timer);
  if (!isWarning) toast.timer = setTimeout(() => (byId("toast").hidden = true), 3000);
}

function showUndo(label) {
  Object.assign(byId("undo"), { title: label, disabled: !label });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens) byId(target.dataset.opens).showModal();
  if (target.closest("#toast")) byId("toast").hidden = true;
});
// The last page borrows this one's styles, since no server will be left to send them.
byId("quit")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const last = await (await fetch(event.target.action, { method: "POST" })).text();
    document.querySelector("main").replaceWith(new DOMParser().parseFromString(last, "text/html").querySelector("main"));
    document.querySelector(".tools").remove();
  } catch {
    toast("plotcheck has stopped already.");
  }
});
// A page that the Back button brings back may no longer be true.
addEventListener("pageshow", (event) => event.persisted && location.reload());
