"use strict";

// An item is something that the writer dropped: {name, files: [[path, File], ...]}.
(() => {
  const zone = document.querySelector(".dropzone");
  const news = byId("upload-news");
  const isHidden = (path) => path.split("/").slice(1).some((part) => part.startsWith(".") && !part.endsWith(".icloud"));

  async function filesOf(entry, path = entry.name) {
    if (isHidden(path)) return [];
    if (entry.isFile) return [[path, await new Promise((done, fail) => entry.file(done, fail))]];
    const [reader, files] = [entry.createReader(), []];
    for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
      for (const child of batch) files.push(...(await filesOf(child, `${path}/${child.name}`)));
    }
    return files;
  }

  // Resolves to the books, each a list of items.
  function arrange(items) {
    if (items.length === 1) return [items];
    const dialog = byId("several");
    items.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    const mover = (index, step, label) => {
      const button = Object.assign(document.createElement("button"), { type: "button", className: "button quiet", textContent: step < 0 ? "↑" : "↓" });
      Object.assign(button, { ariaLabel: `Move ${items[index].name} ${label}`, disabled: !items[index + step] });
      button.addEventListener("click", () => {
        items.splice(index + step, 0, ...items.splice(index, 1));
        draw();
        all("button", all("li", dialog)[index + step])[Number(step > 0)].focus();
      });
      return button;
    };
    const row = (item, index) => {
      const element = document.createElement("li");
      element.append(Object.assign(document.createElement("span"), { textContent: item.name }), mover(index, -1, "up"), mover(index, 1, "down"));
      return element;
    };
    const draw = () => dialog.querySelector("ol").replaceChildren(...items.map(row));
    draw();
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((done) => {
      dialog.onclose = () => done({ together: [items], apart: items.map((item) => [item]) }[dialog.returnValue] ?? []);
    });
  }

  async function send(items) {
    const [form, files] = [new FormData(), items.flatMap((item) => item.files)];
    if (files.reduce((sum, [, file]) => sum + file.size, 0) > Number(zone.dataset.largest)) {
      throw new Error(`${items[0].name}: more than the limit of ${zone.dataset.largest / 1e6} MB. Leave out pictures and research, or export the text.`);
    }
    for (const [path, file] of files) form.append("files", file, path);
    tell(news, `Reading ${items[0].name}${items.length > 1 ? " and the rest" : ""}…`);
    return (await ask(zone.dataset.url, form)).url;
  }

  async function take(pending) {
    if (zone.ariaBusy) return;
    const [urls, faults] = [[], []];
    zone.ariaBusy = "true";
    try {
      const items = await pending;
      for (const book of items.length ? await arrange(items) : []) await send(book).then((url) => urls.push(url), (error) => faults.push(error.message));
    } catch {
      faults.push("That could not be opened. Choose it with one of the buttons.");
    }
    zone.ariaBusy = null;
    if (faults.length) {
      tell(news, faults, true);
      if (urls.length) news.append(Object.assign(document.createElement("a"), { href: "/", textContent: "The others were added. Show them" }));
    } else if (urls.length) location.href = urls.length === 1 ? urls[0] : "/";
  }

  const alone = (file) => ({ name: file.name, files: [[file.name, file]] });
  byId("files").addEventListener("change", ({ target }) => {
    take([...target.files].map(alone));
    target.value = "";
  });
  byId("folder").addEventListener("change", ({ target }) => {
    const files = [...target.files].map((file) => [file.webkitRelativePath, file]).filter(([path]) => !isHidden(path));
    take([{ name: files[0]?.[0].split("/")[0] ?? "", files }]);
    target.value = "";
  });

  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.add("over");
    zone.closest("dialog:not([open])")?.showModal();
  });
  addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.remove("over");
    // The browser gives up its hold on the items once this handler returns.
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    take(Promise.all(dropped.map(async ([entry, file]) => (entry?.isDirectory ? { name: entry.name, files: await filesOf(entry) } : alone(file)))));
  });
})();
