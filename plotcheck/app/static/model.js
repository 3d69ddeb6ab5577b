"use strict";

const form = byId("setup");
const fields = form.elements;

async function request(url, waiting, then) {
  const [body, news] = [new FormData(form), byId("news")];
  tell(news, waiting);
  form.inert = true;
  try {
    const answer = await ask(url, body);
    form.inert = false;
    then(answer, news);
  } catch (error) {
    form.inert = false;
    tell(news, error.message, true);
  }
}

// A key is for one server, so it never stays in the form for the next.
byId("provider").addEventListener("change", ({ target }) => {
  byId("address").hidden = target.value !== "other";
  fields.base_url.value = target.value === "other" ? "" : target.value;
  fields.key.value = fields.model.value = "";
  byId("models").replaceChildren();
  byId("news").hidden = true;
});
form.addEventListener("input", () => (byId("save").hidden = true));

byId("list").addEventListener("click", () => {
  if (!byId("provider").reportValidity()) return;
  request(form.dataset.models, "Asking the server…", ({ models }, news) => {
    byId("models").replaceChildren(...models.map((name) => new Option(name)));
    if (models.length === 1) fields.model.value = models[0];
    tell(news, models.length ? `It has ${models.length === 1 ? "one model" : `${models.length} models. Click the box to choose, or type part of a name`}.` : "It lists no models. Type the name of one.");
    fields.model.focus();
  });
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  request(form.dataset.trial, "It is reading a short story with five known slips. This may take a minute…", ({ passed, lines }, news) => {
    tell(news, lines, !passed);
    byId("save").hidden = false;
    byId("save").querySelector("button").focus();
  });
});
