"use strict";

async function watch(found = 0) {
  try {
    const news = await ask(`${byId("progress").dataset.url}?have=${found}`);
    if (news.url) return location.replace(news.url);
    if (byId("stage").textContent !== news.stage) byId("stage").textContent = news.stage;
    byId("left").textContent = news.left;
    byId("bar").style.setProperty("--drift", `${Math.abs(((performance.now() / 70) % 200) - 100)}%`);
    if (news.share === null) byId("bar").removeAttribute("value");
    else byId("bar").value = news.share;
    if (news.cards !== null) byId("early").innerHTML = news.cards;
    found = news.found;
  } catch (error) {
    [byId("stage").textContent, byId("left").textContent] = [error.message, ""];
  }
  setTimeout(watch, 700, found);
}

watch();
