// Icicle draws the dominator tree from the top down, each box as wide as what it retains.
class Icicle {
  static levels = 8;
  static height = 42;
  static narrowest = 3;
  static narrowestText = 44;

  constructor(onReveal, onZoom) {
    this.onZoom = onZoom;
    this.area = byId("icicle");
    this.area.addEventListener("keydown", (event) => this.onKey(event));
    this.area.addEventListener("mouseleave", () => this.current && this.point(this.current));
    byId("reveal").addEventListener("click", () => onReveal(this.current));
    addEventListener("resize", () => this.fit());
  }

  forget() {
    this.app = undefined;
  }

  // clear leaves nothing of the last picture to click on, and says why there is none.
  clear(...reason) {
    Object.assign(this, { sheet: null, focus: null, current: null, unfetched: [] });
    for (const id of ["icicle", "breadcrumb", "pointed", "undrawn", "legend"]) byId(id).replaceChildren();
    this.area.style.height = "";
    byId("reveal").hidden = true;
    byId("unpictured").replaceChildren(...reason);
  }

  // app says that the built-in objects are hidden. findFocus gives the row to zoom in on, if any.
  async show(app, findFocus) {
    if (app === this.app) return this.fit();
    this.app = app;
    const showing = (this.showing = {});
    this.clear("Drawing the picture…");
    let sheet, focus;
    try {
      sheet = await source.sheet({ snapshot: source.session.snapshot, view: "dominators", app });
      focus = await findFocus(sheet.top);
    } catch (error) {
      if (showing !== this.showing) return;
      this.forget();
      if (!(error instanceof Refusal)) throw error;
      return this.clear(`There is no picture: ${error.message} `, button("", () => attempt(() => this.show(app, findFocus)), "Try again"));
    }
    if (showing !== this.showing) return;
    byId("unpictured").replaceChildren();
    this.sheet = sheet;
    this.top = sheet.top;
    this.levelsShown = 0;
    // What no object of the app holds can be most of the heap, and would leave no room for the rest.
    this.undrawn = (app && sheet.top.rows.find((row) => row.mark === "unowned")?.figures[0]) || 0;
    byId("undrawn").textContent = this.undrawn ? `Not drawn: ${this.amount(this.undrawn)} of built-in objects that no single object, static or local of the app holds.` : "";
    this.zoom(focus ?? this.top);
  }

  fit() {
    if (this.focus && this.area.clientWidth > 0 && this.area.clientWidth !== this.width) this.zoom(this.focus);
  }

  size(row) {
    return row.figures[0] - (row === this.top ? this.undrawn : 0);
  }

  name(row) {
    if (row === this.top) return this.sheet.app ? "Held by the app" : "All live memory";
    return row.title + (row.id && row.figures[2] > 1 ? ` ×${spellNumber(row.figures[2])}` : "");
  }

  // below is the rows that divide up a row. If it is all its own, a server lists its single objects instead.
  below(row) {
    return row.figures[0] === row.figures[1] ? [] : row.rows.filter((other) => other.mark !== "each" && !(this.undrawn && other.mark === "unowned"));
  }

  // fetchBelow asks a server for what lies below the boxes that are wide enough: one at a
  // time, so that the reader's clicks get their turn.
  async fetchBelow() {
    this.isFetching = true;
    try {
      while (this.unfetched.length > 0 && this.area.clientWidth > 0) {
        await source.loadMore(this.unfetched[0]);
        if (!this.focus) return;
        const { current } = this;
        const hadFocus = this.area.contains(document.activeElement);
        this.zoom(this.focus);
        this.moveTo(current, hadFocus);
      }
    } finally {
      this.isFetching = false;
    }
  }

  // takeFocus is set when the reader has asked for it.
  zoom(row, takeFocus = false) {
    if (takeFocus) this.onZoom(row);
    this.focus = row;
    this.width = this.area.clientWidth;
    this.boxes = new Map();
    this.deepest = 0;
    this.unfetched = [];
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
    if (!this.isFetching) attempt(() => this.fetchBelow());
  }

  // left and width are shares of the whole.
  place(row, level, left, width) {
    const box = button(`box ${tintOf(row)}`, (event) => {
      // The second click of a double click lands on whatever box has come under the pointer.
      if (event.detail < 2) this.zoom(row === this.focus ? row.parent ?? row : row, true);
    });
    box.tabIndex = -1;
    box.ariaLabel = this.describe(row);
    box.addEventListener("mouseenter", () => this.point(row));
    this.boxes.set(row, box);
    this.put(box, level, left, width, element("span", "title", this.name(row)),
      element("span", "", [spellBytes(this.size(row)), row.label].filter(Boolean).join(" · ")));
    if (level + 1 === Icicle.levels || this.size(row) === 0) return;
    if (row.opens && row.pages === 0) {
      if (row.figures[0] > row.figures[1] && width * this.width >= Icicle.narrowestText) this.unfetched.push(row);
      return;
    }
    const scale = width / this.size(row);
    let rest = this.size(row) - row.figures[1];
    for (const below of this.below(row)) {
      const share = below.figures[0] * scale;
      if (share * this.width >= Icicle.narrowest) {
        this.place(below, level + 1, left, share);
        left += share;
        rest -= below.figures[0];
      }
    }
    if (rest * scale * this.width >= Icicle.narrowest) {
      const hatch = element("div", "box rest");
      hatch.title = `${spellBytes(rest)} in rows that are too small to draw${source.isServed ? "" : ", or were pruned"}`;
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

  amount(bytes) {
    return `${spellBytes(bytes)} (${oneDecimal.format((100 * bytes) / (this.top.figures[0] || 1))}%)`;
  }

  describe(row) {
    return [this.amount(this.size(row)), [row.label, this.name(row)].filter(Boolean).join(": "), row.detail, row.library].filter(Boolean).join(" · ");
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
    if (!this.current) return;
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
