"use strict";

const form = byId("start");

// A model's check cannot start until the writer has seen what it should cost.
async function plan(panel) {
  const url = panel.dataset.plan;
  delete panel.dataset.plan;
  panel.dataset.unready = "";
  const [time, cost] = all(".time, .cost", panel);
  try {
    const expected = await ask(url);
    [time.textContent, cost.textContent, byId("plan").textContent] = [expected.time, expected.cost, expected.detail];
    byId("limit").hidden = expected.limit === null;
    form.elements.max_cost.value = expected.limit === null ? "" : form.elements.max_cost.value || expected.limit;
    delete panel.dataset.unready;
  } catch (error) {
    time.textContent = cost.textContent = "Not known";
    byId("plan").className = "notice";
    tell(byId("plan"), error.message, true);
  }
  showRoute();
}

function showRoute() {
  for (const panel of all("[data-route]")) {
    panel.hidden = panel.disabled = panel.dataset.route !== form.elements.route.value;
    if (panel.hidden) continue;
    if (panel.dataset.plan) plan(panel);
    byId("go").disabled = "unready" in panel.dataset;
  }
}

form.addEventListener("change", showRoute);
// Enter after renaming the book must not send it anywhere.
form.elements.title.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.target.blur();
});
showRoute();
