"use strict";

// A report's dismissals live in the browser until they are exported. From then on, dismissed.txt has the last word.
class BrowserStore {
  static IDS = "plotcheck-dismissed-1";
  static NOTES = "plotcheck-dismissal-notes-1";

  constructor(file) {
    this.file = file;
    this.page = JSON.stringify([document.lastModified, file.earlier?.length]);
    this.history = [];
    this.entries = {};
    this.load();
  }

  // Some browsers refuse storage to a local file. Dismissals then last until the page is closed.
  load() {
    try {
      const [ids, notes] = [BrowserStore.IDS, BrowserStore.NOTES].map((key) => JSON.parse(localStorage.getItem(key)));
      this.entries = Object.fromEntries((ids ?? []).map((id) => [id, notes?.[id] ?? {}]));
    } catch {}
  }

  save() {
    try {
      localStorage.setItem(BrowserStore.IDS, JSON.stringify(Object.keys(this.entries)));
      localStorage.setItem(BrowserStore.NOTES, JSON.stringify(this.entries));
    } catch {
      byId("export").title = "This browser will not remember dismissals: export them before you close the page.";
    }
    byId("undo").disabled = !this.history.length;
    this.onChange();
  }

  // If a later report shows an exported finding in spite of --ignore, the writer has taken its id out of the file.
  get(id) {
    const entry = this.entries[id];
    const isWithdrawn = entry?.exportedFrom && entry.exportedFrom !== this.page && this.file.earlier;
    return entry && !isWithdrawn ? { status: "dismissed", reason: entry.reason ?? "" } : undefined;
  }

  set(id, { status, reason }) {
    const onlyGivesReason = status === "dismissed" && this.get(id) && this.history.at(-1)?.[0] === id;
    if (!onlyGivesReason) this.history.push([id, this.entries[id]]);
    this.put(id, status === "dismissed" ? { reason } : undefined);
  }

  undo() {
    const [id, entry] = this.history.pop() ?? [];
    if (id) this.put(id, entry);
    return id;
  }

  put(id, entry) {
    if (entry) this.entries[id] = entry;
    else delete this.entries[id];
    this.save();
  }

  export() {
    const ids = [...new Set(all(".finding").map((card) => card.dataset.id))].filter((id) => this.get(id));
    const lines = ids.map((id) => [id, this.get(id).reason].filter(Boolean).join("  # "));
    const text = [this.file.header, ...(this.file.earlier ?? []), ...lines, ""].join("\n");
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    Object.assign(document.createElement("a"), { href, download: "dismissed.txt" }).click();
    for (const id of ids) this.entries[id].exportedFrom = this.page;
    this.save();
  }
}

const store = new BrowserStore(JSON.parse(byId("export").dataset.file));
startReview(store);
byId("export").addEventListener("click", () => store.export());
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});
// Another report may be open in another tab.
addEventListener("storage", () => {
  store.load();
  store.onChange();
});
