// Icicle draws the dominator tree from the top down, each box as wide as what it retains.
class Icicle {
  static levels = 8;
  static height = 42;
  static narrowest = 3;
  static narrowestText = 44;

  constructor(onReveal) {
    this.area = byId("icicle");
    this.area.addEventListener("keydown", (event) => this.onKey(event));
    this.area.addEventListener("mouseleave", () => this.point(this.current));
    byId("reveal").addEventListener("click", () => onReveal(this.current));
    byId("builtins").addEventListener("change", () => this.reset());
    this.reset();
    addEventListener("resize", () => this.area.clientWidth !== this.width && this.zoom(this.focus));
  }

  reset() {
    this.top = findSheet("dominators", !byId("builtins").checked).top;
    this.zoom(this.top);
  }

  name(row) {
    return row === this.top ? "All live memory" : row.title + (row.figures[2] > 1 ? ` ×${spellNumber(row.figures[2])}` : "");
  }

  zoom(row, takeFocus = false) {
    this.focus = row;
    this.width = this.area.clientWidth;
    this.boxes = new Map();
    this.deepest = 0;
    this.area.replaceChildren();
    this.place(row, 0, 0, 1);
    // It never shrinks, or the page would jump at every zoom.
    this.levelsShown = Math.max(this.levelsShown ?? 0, this.deepest + 1);
    this.area.style.height = `${this.levelsShown * Icicle.height}px`;
    byId("breadcrumb").replaceChildren(...ancestry(row).map((above) => {
      const crumb = button("", () => this.zoom(above, true), this.name(above));
      crumb.title = rowName(above);
      return crumb;
    }));
    this.drawLegend();
    this.moveTo(row, takeFocus);
  }

  // left and width are shares of the whole.
  place(row, level, left, width) {
    const box = button(`box ${tintOf(row)}`, () => this.zoom(row === this.focus ? row.parent ?? row : row, true));
    box.tabIndex = -1;
    box.ariaLabel = this.describe(row);
    box.addEventListener("mouseenter", () => this.point(row));
    this.boxes.set(row, box);
    this.put(box, level, left, width, element("span", "title", this.name(row)),
      element("span", "", [spellBytes(row.figures[0]), row.label].filter(Boolean).join(" · ")));
    if (level + 1 === Icicle.levels || row.figures[0] === 0) return;
    const scale = width / row.figures[0];
    let rest = row.prunedBytes;
    for (const below of row.rows) {
      const share = below.figures[0] * scale;
      if (share * this.width < Icicle.narrowest) {
        rest += below.figures[0];
      } else {
        this.place(below, level + 1, left, share);
        left += share;
      }
    }
    if (rest * scale * this.width >= Icicle.narrowest) {
      const hatch = element("div", "box rest");
      hatch.title = `${spellBytes(rest)} in rows that are too small to draw, or were pruned`;
      this.put(hatch, level + 1, left, rest * scale);
    }
  }

  put(box, level, left, width, ...lines) {
    if (width * this.width >= Icicle.narrowestText) box.append(...lines);
    Object.assign(box.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${level * Icicle.height}px` });
    this.deepest = Math.max(this.deepest, level);
    this.area.append(box);
  }

  drawLegend() {
    const names = new Map();
    for (const row of this.boxes.keys()) {
      const tint = tintOf(row);
      names.set(tint, { "tint-none": "runtime and headings", "tint-sdk": "built-in types", "tint-other": "other packages" }[tint] ?? row.package);
    }
    byId("legend").replaceChildren(...[...names].sort().map(([tint, name]) => element("li", "", element("span", `swatch ${tint}`), name)));
  }

  describe(row) {
    const share = oneDecimal.format((100 * row.figures[0]) / (this.top.figures[0] || 1));
    return [`${spellBytes(row.figures[0])} (${share}%)`, [row.label, this.name(row)].filter(Boolean).join(": "), row.detail, row.library].filter(Boolean).join(" · ");
  }

  point(row) {
    byId("pointed").textContent = this.describe(row);
  }

  moveTo(row, takeFocus = true) {
    if (!this.boxes.has(row)) return;
    if (this.boxes.has(this.current)) this.boxes.get(this.current).tabIndex = -1;
    this.current = row;
    this.boxes.get(row).tabIndex = 0;
    if (takeFocus) this.boxes.get(row).focus({ preventScroll: true });
    byId("reveal").hidden = row === this.top;
    this.point(row);
  }

  onKey(event) {
    const row = this.current;
    const depth = ancestry(row).length;
    const level = [...this.boxes.keys()].filter((other) => ancestry(other).length === depth);
    const zoomOut = () => this.zoom(this.focus.parent ?? this.top, true);
    const action = {
      ArrowLeft: () => this.moveTo(level[level.indexOf(row) - 1]),
      ArrowRight: () => this.moveTo(level[level.indexOf(row) + 1]),
      ArrowDown: () => this.moveTo(row.rows.find((below) => this.boxes.has(below))),
      ArrowUp: () => (row === this.focus ? zoomOut() : this.moveTo(row.parent)),
      Escape: zoomOut,
    }[event.key];
    if (action && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
