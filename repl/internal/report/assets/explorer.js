// Explorer draws what the address says: a grid and the panel beside it, or the overview.
class Explorer {
  // trails has the functions of trail.mjs.
  constructor(trails) {
    this.trails = trails;
    this.address = new Address((options) => {
      warnOfAddress("");
      this.redraw(options);
    });
    this.controls = new Controls(this.address, () => Grid.shown?.select(Grid.shown.firstRow()));
    this.panel = new ObjectPanel(this.address);
    this.icicle = new Icicle(
      (row) => this.address.go({ view: "dominators", filter: "", ...this.rowAddress(row) }, { row, locate: true, focus: true }),
      (row) => this.address.amend({ zoom: trails.trailOf(row) }, this.address.row));
    // grids has one for each listing that has been shown.
    this.grids = new Map();
  }

  // rowAddress is the changes that choose a row. The row of one object is found by that, however deep it lies.
  rowAddress(row) {
    const isClass = row.sheet.view === "types" && row.parent === row.sheet.top;
    const needsTrail = isClass || row.isMany || !row.id || row.sheet.scope === "all";
    return { ...objectAddress(row.snapshot, row.id), row: needsTrail ? this.trails.trailOf(row) : "" };
  }

  // locate asks for the row of the address to be shown, and focus for the keyboard to go there, or else to a section.
  redraw({ locate = false, focus = false, section = "" } = {}) {
    this.requests?.abort();
    this.requests = new AbortController();
    const { signal } = this.requests;
    attempt(async () => {
      await this.draw(locate, focus, signal);
      if (section && !signal.aborted) this.goToSection(section);
    });
  }

  showSection(section) {
    if (!source.isServed) this.goToSection(section);
    else if (this.controls.tab?.view === "overview") this.redraw({ section });
    else this.address.go({ view: "overview" }, { section });
  }

  goToSection(id) {
    const section = byId(id);
    if (!section) return;
    takeFocus(section);
    section.scrollIntoView();
  }

  async draw(locate, focus, signal) {
    const outdated = await source.open(this.address.state.snapshot);
    if (outdated === "all") this.startOver();
    else if (outdated) this.forgetNames();
    signal.throwIfAborted();
    tell("");
    byId("tables").hidden = !source.session.snapshot;
    if (!source.session.snapshot) return;
    const listing = this.controls.draw();
    const { view } = this.controls.tab;
    if (source.isServed && view !== "overview" && !byId("overview").hidden) scrollTo(0, 0);
    byId("panel").hidden = view === "overview";
    byId("listing").hidden = view === "object";
    if (source.isServed) byId("overview").hidden = view !== "overview";
    if (!source.isServed || view === "overview") attempt(() => this.drawPicture());
    if (view === "overview") await this.drawContents();
    else if (view === "object") await this.showObject(null);
    else await this.drawListing(listing, locate || Boolean(outdated), focus, signal);
  }

  drawPicture() {
    const findFocus = (top) => this.trails.followTrail(top, this.address.state.zoom, (row) => source.loadMore(row));
    return this.icicle.show(this.address.state.builtins === "off", findFocus);
  }

  // forgetNames drops what can rest on a set's name or on the shell's current snapshot. The other rows stay unfolded.
  forgetNames() {
    for (const [name, grid] of this.grids) if (grid.sheet.listing.filter) this.grids.delete(name);
    this.panel.forget();
    this.contentsOf = null;
    this.drawHeader(element("div"));
    this.controls.drawSession();
  }

  startOver() {
    this.forgetNames();
    this.grids.clear();
    this.address.rows.clear();
    this.icicle.forget();
    byId("overview").hidden = true;
    // Without a name, the address would come to mean another heap when the shell turns to one.
    const { snapshot } = this.address.state;
    const hasGone = snapshot && snapshot !== source.session.snapshot;
    if (hasGone) warnOfAddress(`The snapshot ${snapshot} is not loaded${source.session.snapshot ? `, so this is ${source.session.snapshot}` : ""}.`);
    this.address.amend({ snapshot: source.session.snapshot, ...(hasGone && objectAddress()) }, null);
  }

  drawContents() {
    if (!this.contentsOf) this.contentsDrawn = this.fetchContents();
    return this.contentsDrawn;
  }

  async fetchContents() {
    const { session } = source;
    this.contentsOf = session;
    byId("contents").replaceChildren(element("section", "aside", "Looking for suspects…"));
    let html;
    try {
      html = await source.contents();
    } catch (error) {
      if (this.contentsOf !== session) throw error;
      this.contentsOf = null;
      byId("contents").replaceChildren();
      throw error;
    }
    if (this.contentsOf !== session) return;
    // This is the only HTML that the script parses. The server has made it with the report's template, which escapes all text.
    byId("contents").replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.children);
    this.linkFindings(byId("contents"));
    this.drawHeader(byId("contents"));
    offerReadouts();
  }

  // drawHeader offers the sections that some contents have, and counts their findings.
  drawHeader(contents) {
    for (const link of document.querySelectorAll("header a")) {
      const section = contents.querySelector(link.hash);
      if (["#verdict", "#timeline"].includes(link.hash)) link.hidden = !section;
      link.querySelector(".count")?.replaceChildren(section?.dataset.count ?? "");
    }
  }

  // A report cannot evaluate a query, but it has the way to one object of each finding.
  linkFindings(contents) {
    for (const finding of contents.querySelectorAll("[data-query]")) {
      const { query, kind, object = "" } = finding.dataset;
      const snapshot = finding.closest("[data-snapshot]")?.dataset.snapshot ?? source.session.snapshot;
      const changes = { view: kind === "garbage" ? "types" : "tree", builtins: "on", object, of: "" };
      const offer = (more, title) => finding.querySelector(".next").prepend(this.panel.link({ ...changes, ...more }, { locate: true, focus: true }, title));
      if (source.isServed) offer({ snapshot, filter: query }, "Show these objects");
      else if (object && snapshot === source.session.snapshot) offer({ filter: "" }, "Show in Roots");
    }
  }

  async gridOf(listing, signal) {
    const name = JSON.stringify(listing);
    if (!this.grids.has(name)) {
      const grid = new Grid(await source.sheet(listing, signal), (row) => this.onSelect(row), (sort) => this.address.amend({ sort }, this.address.row));
      await grid.restoreSort(this.address.state.sort);
      await grid.unfoldLargest();
      signal.throwIfAborted();
      this.grids.set(name, grid);
    }
    return this.grids.get(name);
  }

  async drawListing(listing, locate, focus, signal) {
    let grid;
    try {
      byId("listing").classList.add("stale");
      grid = await this.gridOf(listing, signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.drawRefusal(error.message);
      if (focus) byId("filter").focus();
      return this.showObject(null);
    } finally {
      if (!signal.aborted) byId("listing").classList.remove("stale");
    }
    signal.throwIfAborted();
    if (!source.isServed) grid.setFilter(this.address.state.filter);
    grid.show();
    this.drawNotes(grid.sheet.notes ?? []);
    this.describe(grid);
    if (grid.spellSort() !== this.address.state.sort) this.address.amend({ sort: grid.spellSort() }, this.address.row);
    const row = await this.placeSelection(grid, locate, signal);
    if (focus) grid.goToSelection();
    await this.showObject(row);
  }

  // placeSelection marks the row of the address, and returns the row that the panel is about.
  async placeSelection(grid, locate, signal) {
    const { address } = this;
    const { sheet } = grid;
    let { row } = address;
    if (!row && locate && address.state.row) {
      row = await this.trails.followTrail(sheet.top, address.state.row, (above) => source.loadMore(above, grid.sort));
      signal.throwIfAborted();
      address.amend({}, row);
    }
    if (!row && !address.state.object) {
      grid.mark(grid.firstRow());
      return grid.selected;
    }
    if (locate && row?.sheet !== sheet && (address.state.of || source.session.snapshot) === sheet.snapshot) {
      const isFromPicture = row && row.sheet === this.icicle.sheet && ["view", "app"].every((name) => row.sheet[name] === sheet[name]);
      row = isFromPicture ? source.counterpart(sheet, row) : await this.find(sheet, Number(address.state.object), signal);
      address.amend({}, row);
    }
    if (row?.sheet === sheet) grid.reveal(row);
    else grid.mark(null);
    if (row?.sheet === sheet && row.leadsTo?.has(address.state.object)) this.tellOfNoRow(sheet, " The nearest row that leads to it is marked.");
    if (locate && !source.isServed) byId("tables").scrollIntoView({ block: "nearest" });
    // A row of another view, or one that only leads to the object, says nothing about it here.
    return row?.sheet === sheet && String(row.id ?? "") === address.state.object ? row : null;
  }

  async find(sheet, id, signal) {
    if (!id) return null;
    const { row, isItsRow } = await source.find(sheet, id, signal);
    signal.throwIfAborted();
    // The row remembers, since Back or a switch can mark it again.
    if (row && !isItsRow) (row.leadsTo ??= new Set()).add(String(id));
    if (!row && sheet.scope !== "all") this.tellOfNoRow(sheet, "");
    return row;
  }

  tellOfNoRow(sheet, more) {
    const view = source.isServed ? "this view" : "this view of the report";
    this.drawNotes([...(sheet.notes ?? []), `@${this.address.state.object} has no row in ${view}.${more}`]);
  }

  onSelect(row) {
    this.drawNotes(row.sheet.notes ?? []);
    this.address.amend(this.rowAddress(row), row);
    this.controls.draw();
    attempt(() => this.showObject(row));
  }

  showObject(row) {
    const { object, of } = this.address.state;
    const chosen = object ? { snapshot: of || source.session.snapshot, id: Number(object) } : { snapshot: row?.snapshot, id: row?.id };
    return this.panel.show({ ...chosen, row, isWide: byId("listing").hidden, app: !byId("builtins").checked });
  }

  drawNotes(notes) {
    byId("notes").replaceChildren(...notes.map((note) => element("li", "", note)));
  }

  drawRefusal(message) {
    Grid.shown = null;
    byId("grid").replaceChildren();
    byId("pruned").replaceChildren();
    this.drawNotes([message]);
  }

  describe({ sheet, matches }) {
    const pair = source.session.pairs?.find(({ from, to }) => from === sheet.from && to === sheet.snapshot);
    const rows = allRows(sheet.top);
    const pruned = [sheet.top, ...rows].reduce((sum, row) => sum + row.pruned, 0);
    const sentences = [
      pair && !pair.sameRun && "These are different runs, so only totals compare.",
      matches && `Matches: ${spellNumber(matches.size)}.`,
      sheet.selected && `Selected: ${sheet.selected}.`,
      !source.isServed && `${spellCount(rows.length, "row")}${pruned ? `; ${spellNumber(pruned)} smaller or deeper ones were pruned` : ", none pruned"}.`,
      sheet.command && "In the shell:",
    ];
    byId("pruned").replaceChildren(`${sentences.filter(Boolean).join(" ")} `, sheet.command && commandButton(sheet.command, sheet.scope !== "all" && sheet.snapshot));
  }
}
