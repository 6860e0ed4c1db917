// Explorer is the tabs and switches, which choose the sheet that the grid shows.
class Explorer {
  static scopes = { all: "All objects", added: "Added objects", kept: "Left-over objects" };
  static groupings = { class: "By type", tree: "From the roots", dominators: "By dominator" };

  constructor() {
    this.tabs = [{ view: "dominators", title: "Dominators" }, { view: "tree", title: "Roots" }, { view: "types", title: "Types" }];
    if (data.comparisons) this.tabs.push({ view: "changes", title: "Changes" });
    this.grids = new Map();
    this.references = new ReferencePanel(byId("references"));
    for (const tab of this.tabs) {
      tab.filter = "";
      tab.button = button("", () => this.show(tab), tab.title);
      tab.button.id = `tab-${tab.view}`;
      tab.button.setAttribute("role", "tab");
      tab.button.setAttribute("aria-controls", "panel");
      byId("tabs").append(tab.button);
    }
    byId("pair").append(...(data.comparisons ?? []).map((c, i) => new Option(`${c.from} → ${c.to}`, i)));
    byId("scope").append(...Object.entries(Explorer.scopes).map(([value, title]) => new Option(title, value)));
    byId("by").append(...Object.entries(Explorer.groupings).map(([value, title]) => new Option(title, value)));
    this.listen();
    this.show(this.tabs[0]);
  }

  listen() {
    for (const id of ["builtins", "ids", "pair", "scope", "by"]) byId(id).addEventListener("change", () => this.show(this.tab));
    byId("filter").addEventListener("input", (event) => {
      this.tab.filter = event.target.value;
      this.show(this.tab);
    });
    byId("filter").addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown" || event.key === "Enter") {
        event.preventDefault();
        this.grid.select(this.grid.rows.find((row) => this.grid.matches?.has(row) ?? true));
      }
    });
    byId("tabs").addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      this.show(this.tabs.at((this.tabs.indexOf(this.tab) + step) % this.tabs.length));
      this.tab.button.focus();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "/" && event.target !== byId("filter")) {
        event.preventDefault();
        byId("filter").focus();
      }
    });
  }

  // chosenChanges turns off the choices that a comparison lacks.
  chosenChanges() {
    let { sheets } = data.comparisons[byId("pair").value];
    for (const [id, key] of [["scope", "scope"], ["by", "view"]]) {
      const select = byId(id);
      for (const option of select.options) option.disabled = !sheets.some((sheet) => sheet[key] === option.value);
      if (select.selectedOptions[0].disabled) select.selectedIndex = 0;
      sheets = sheets.filter((sheet) => sheet[key] === select.value);
    }
    return sheets[0];
  }

  show(tab) {
    this.tab = tab;
    for (const other of this.tabs) {
      other.button.ariaSelected = other === tab;
      other.button.tabIndex = other === tab ? 0 : -1;
    }
    const isChanges = tab.view === "changes";
    byId("choices").hidden = !isChanges;
    byId("builtins").disabled = isChanges;
    byId("filter").value = tab.filter;
    byId("filter").placeholder = byId("filter").ariaLabel = `Filter ${tab.title.toLowerCase()}`;
    byId("grid").ariaLabel = tab.title;
    const sheet = isChanges ? this.chosenChanges() : findSheet(tab.view, !byId("builtins").checked);
    if (!this.grids.has(sheet)) this.grids.set(sheet, new Grid(byId("grid"), sheet, (row) => this.showReferences(row)));
    if (this.grid !== this.grids.get(sheet)) byId("grid").parentElement.scrollTop = 0;
    this.grid = this.grids.get(sheet);
    byId("references").hidden = !allRows(sheet.top).some((row) => row.id);
    this.grid.setFilter(tab.filter);
    this.grid.draw(byId("ids").checked);
    this.describe(sheet, isChanges && !data.comparisons[byId("pair").value].sameRun);
  }

  showReferences(row) {
    this.references.showRow(row, row?.figures[this.grid.sheet.columns.indexOf("count")] > 1, byId("ids").checked);
  }

  describe(sheet, otherRun) {
    const rows = allRows(sheet.top);
    const pruned = [sheet.top, ...rows].reduce((sum, row) => sum + row.pruned, 0);
    const sentences = [
      otherRun && "These are different runs, so only totals compare.",
      this.grid.matches && `Matches: ${spellNumber(this.grid.matches.size)}.`,
      `${spellCount(rows.length, "row")}${pruned ? `; ${spellNumber(pruned)} smaller or deeper ones were pruned` : ", none pruned"}.`,
      "In the shell:",
    ];
    byId("pruned").replaceChildren(`${sentences.filter(Boolean).join(" ")} `, commandButton(sheet.command));
  }

  reveal(row) {
    this.tabs[0].filter = "";
    this.show(this.tabs[0]);
    byId("tables").scrollIntoView();
    this.grid.reveal(row);
  }
}
