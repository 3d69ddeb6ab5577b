"use strict";

// The map of the book: an arc from each finding to its evidence, over a strip of chapters.
class BookMap {
  static STEPS = 64;
  static REACH = 7;

  constructor(findings, onPick) {
    this.findings = findings;
    this.root = byId("map");
    this.svg = this.root.querySelector("svg");
    this.hint = byId("hint");
    this.shapes = [];
    for (const finding of findings) finding.arc = this.svg.appendChild(this.element("g"));
    this.svg.style.setProperty("--arcs", findings.length || 1);
    new ResizeObserver(() => this.draw()).observe(this.root);
    this.svg.addEventListener("pointermove", (event) => this.hover(this.nearest(event)));
    this.svg.addEventListener("pointerleave", () => this.hover(null));
    // A click's position is cut to whole pixels, and a pointer's is not.
    this.svg.addEventListener("pointerup", (event) => {
      const shape = event.button === 0 && this.nearest(event);
      if (shape) onPick(shape.finding, shape.quote);
    });
  }

  element(name, attributes = {}) {
    const element = document.createElementNS(this.svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  draw() {
    const { width, height } = this.svg.getBoundingClientRect();
    const floor = height - 6;
    const x = (quote) => (quote.position * width) / 100;
    const arcs = this.findings.flatMap((finding) =>
      finding.quotes.filter((quote) => !quote.isPassage).map((quote) => ({ finding, from: x(finding.quotes[0]), to: x(quote) })),
    );
    // Heights go by rank, so that no two arcs run together.
    arcs.sort((one, other) => Math.abs(one.from - one.to) - Math.abs(other.from - other.to));
    this.shapes = [];
    for (const finding of this.findings) finding.arc.replaceChildren();
    arcs.forEach(({ finding, from, to }, rank) => {
      const rise = 12 + ((floor - 15) * (rank + 1)) / arcs.length;
      const points = Array.from({ length: BookMap.STEPS + 1 }, (_, step) => {
        const angle = (Math.PI * step) / BookMap.STEPS;
        return [(from + to) / 2 + ((from - to) / 2) * Math.cos(angle), floor - rise * Math.sin(angle)];
      });
      finding.arc.append(this.element("polyline", { points: points.join(" ") }));
      this.shapes.push({ finding, quote: 0, points });
    });
    for (const finding of this.findings) {
      finding.quotes.forEach((quote, index) => {
        finding.arc.append(this.element("circle", { cx: x(quote), cy: floor, class: quote.isPassage ? "passage" : "evidence" }));
        this.shapes.push({ finding, quote: index, dot: [x(quote), floor] });
      });
    }
    this.label(this.root.clientWidth);
  }

  // A chapter that is too narrow for its title shows its number, and may borrow its neighbours' room.
  label(width) {
    const labels = byId("labels");
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = `11px ${getComputedStyle(labels).fontFamily}`;
    const size = (text) => ruler.measureText(text).width + 12;
    const chapters = [...this.root.querySelectorAll("a")].map((link) => ({
      title: link.title,
      left: (parseFloat(link.style.left) * width) / 100,
      room: (parseFloat(link.style.width) * width) / 100,
    }));
    const areRoomy = chapters.filter(({ title, room }) => size(title) <= room).length * 2 >= chapters.length;
    labels.replaceChildren();
    let taken = 0;
    chapters.forEach(({ title, left, room }, index) => {
      const bare = title.replace(/\bchapter\s+/gi, "").replace(/^(\d+|[IVXLC]+)[.:].*/, "$1");
      const text = areRoomy && size(title) <= room ? title : bare.length > 22 ? `${bare.slice(0, 20).trim()}…` : bare;
      const isCramped = size(text) > room && (areRoomy || (index === 0 && chapters.length > 1));
      if (left < taken || isCramped || left + size(text) > width + 6) return;
      labels.appendChild(Object.assign(document.createElement("span"), { textContent: text })).style.left = `${left}px`;
      taken = left + size(text) - 4;
    });
  }

  // Whatever is closest to the pointer, and not whatever is drawn on top. A dot under the pointer beats any arc.
  nearest(event) {
    const frame = this.svg.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    let [best, least] = [null, BookMap.REACH];
    for (const shape of this.shapes) {
      if (!shape.finding.isShown) continue;
      let distance = shape.dot ? Math.hypot(shape.dot[0] - x, shape.dot[1] - y) : this.distance(shape.points, x, y);
      if (shape.dot && distance <= 5) distance -= 100;
      if (distance < least) [best, least] = [shape, distance];
    }
    return best;
  }

  distance(points, x, y) {
    let least = Infinity;
    for (let index = 1; index < points.length; index++) {
      const [[ax, ay], [bx, by]] = [points[index - 1], points[index]];
      const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1);
      const share = Math.max(0, Math.min(1, along));
      least = Math.min(least, Math.hypot(ax + share * (bx - ax) - x, ay + share * (by - ay) - y));
    }
    return least;
  }

  hover(shape) {
    this.svg.querySelector(".hover")?.classList.remove("hover");
    shape?.finding.arc.classList.add("hover");
    this.svg.style.cursor = shape ? "pointer" : "";
    this.hint.hidden = !shape;
    this.hint.textContent = shape?.finding.card.ariaLabel ?? "";
  }
}
