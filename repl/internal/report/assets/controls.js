// Controls is the tabs, switches and choices. They change the address, and are drawn from it.
class Controls {
  static scopes = { all: "All objects", added: "Added objects", kept: "Left-over objects" };
  static groupings = { types: "By type", tree: "From the roots", dominators: "By dominator" };

  constructor(address, onFilterDone) {
    this.address = address;
    const titles = { overview: "Overview", ...ObjectPanel.places, changes: "Changes", object: "Object" };
    this.tabs = Object.entries(titles).map(([view, title]) => ({ view, title, filter: "" }));
    if (!source.isServed) this.tabs = this.tabs.filter((tab) => tab.view !== "overview" && tab.view !== "object");
    for (const tab of this.tabs) {
      tab.button = button("", () => this.choose(tab), tab.title);
      tab.button.id = `tab-${tab.view}`;
      tab.button.setAttribute("role", "tab");
      tab.button.setAttribute("aria-controls", "panel");
      byId("tabs").append(tab.button);
    }
    for (const [id, choices] of [["scope", Controls.scopes], ["by", Controls.groupings]]) {
      byId(id).append(...Object.entries(choices).map(([value, title]) => new Option(title, value)));
    }
    this.listenToSwitches();
    this.listenToFilter(onFilterDone);
  }

  listenToSwitches() {
    const { address } = this;
    const onChange = (id, act) => byId(id)?.addEventListener("change", (event) => act(event.target));
    const noObject = objectAddress();
    onChange("builtins", ({ checked }) => address.go({ builtins: checked ? "on" : "off" }, { locate: true }));
    onChange("ids", ({ checked }) => address.go({ ids: checked ? "on" : "off" }));
    onChange("scope", ({ value }) => address.go({ scope: value, ...noObject }));
    onChange("by", ({ value }) => address.go({ by: value }));
    onChange("pair", ({ value }) => address.go({ from: source.session.pairs[value].from, to: source.session.pairs[value].to, ...noObject }));
    onChange("snapshot", ({ value }) => address.go({ snapshot: value, from: "", to: "", ...noObject }));
    byId("tabs").addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey) return;
      const tabs = this.tabs.filter((tab) => !tab.button.hidden);
      const next = tabs.at((tabs.indexOf(this.tab) + step) % tabs.length);
      this.choose(next);
      next.button.focus();
    });
  }

  // A report filters its rows at each key. A server evaluates an expression, once that is whole.
  listenToFilter(onFilterDone) {
    const { address } = this;
    const field = byId("filter");
    const isApplied = () => field.value === address.state.filter && !address.state.filterOf;
    const apply = () => {
      const changes = { filter: field.value, ...objectAddress() };
      if (isApplied()) return;
      const isFurtherKey = !source.isServed && address.state.filter && changes.filter;
      if (!isFurtherKey) return address.go(changes);
      address.amend(changes, null);
      address.onChange({});
    };
    field.addEventListener("input", () => (!source.isServed || !field.value) && apply());
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && (event.key !== "ArrowDown" || source.isServed)) return;
      event.preventDefault();
      if (isApplied()) onFilterDone();
      else apply();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "/" && event.target !== field) {
        event.preventDefault();
        field.focus();
      }
    });
  }

  // A set is worth seeing in every view, but the words that find a row belong to one.
  choose(tab) {
    if (tab !== this.tab) this.address.go(source.isServed ? { view: tab.view } : { view: tab.view, filter: tab.filter });
  }

  // draw returns the listing that the address asks for, or the nearest that there is.
  draw() {
    const { state } = this.address;
    const { session } = source;
    const isThere = (tab) => ({ changes: session.pairs?.length > 0, object: state.object !== "" })[tab.view] ?? true;
    this.tab = this.tabs.find((tab) => tab.view === state.view && isThere(tab)) ?? this.tabs[0];
    this.tab.filter = state.filter;
    for (const tab of this.tabs) {
      tab.button.hidden = !isThere(tab);
      tab.button.ariaSelected = tab === this.tab;
      tab.button.tabIndex = tab === this.tab ? 0 : -1;
    }
    this.drawFilter();
    byId("ids").checked = state.ids === "on";
    byId("panel").classList.toggle("with-ids", state.ids === "on");
    byId("choices").hidden = this.tab.view !== "changes";
    let listing = { snapshot: session.snapshot, view: this.tab.view, filter: source.isServed ? state.filter : "" };
    if (listing.filter) listing.filterOf = state.filterOf || session.snapshot;
    if (this.tab.view === "changes") listing = { ...listing, ...this.drawChoices() };
    byId("builtins").disabled = !source.offers({ ...listing, app: true });
    listing.app = state.builtins === "off" && !byId("builtins").disabled;
    byId("builtins").checked = !listing.app;
    return listing;
  }

  drawFilter() {
    const field = byId("filter");
    // What is being typed stays, unless the address has another filter now.
    if (this.drawnFilter !== this.address.state.filter) field.value = this.address.state.filter;
    this.drawnFilter = this.address.state.filter;
    field.ariaLabel = `Filter ${this.tab.title.toLowerCase()}`;
    field.placeholder = source.isServed ? "A type, @id, or an expression" : field.ariaLabel;
    const roomForExample = 560;
    if (source.isServed && innerWidth >= roomForExample) field.placeholder += " such as: where live length>1000";
    byId("grid").ariaLabel = this.tab.title;
  }

  // drawChoices turns off what a comparison lacks.
  drawChoices() {
    const { state } = this.address;
    const { pairs } = source.session;
    const asked = pairs.findIndex((pair) => pair.from === state.from && pair.to === state.to);
    const chosen = Math.max(0, asked);
    if (state.from && asked < 0) warnOfAddress(`There is no comparison of ${state.from} with ${state.to}, so this is ${pairs[0].from} with ${pairs[0].to}.`);
    byId("pair").replaceChildren(...pairs.map((pair, i) => new Option(`${pair.from} → ${pair.to}`, i, false, i === chosen)));
    const listing = { snapshot: pairs[chosen].to, from: pairs[chosen].from, scope: "all", view: "types" };
    for (const [id, name] of [["scope", "scope"], ["by", "view"]]) {
      const options = [...byId(id).options];
      for (const option of options) option.disabled = !source.offers({ ...listing, [name]: option.value });
      byId(id).selectedIndex = Math.max(0, options.findIndex((option) => option.value === state[id] && !option.disabled));
      listing[name] = byId(id).value;
    }
    return listing;
  }

  drawSession() {
    const { snapshot, snapshots = [], sets = [], summary } = source.session;
    byId("snapshot").replaceChildren(...snapshots.map((name) => new Option(name, name, false, name === snapshot)));
    byId("snapshot").hidden = snapshots.length === 0;
    byId("snapshot").disabled = snapshots.length === 1;
    byId("summary").textContent = summary ?? "No snapshot is loaded. Load one in the shell, or name it: heapsh serve app.heapsnapshot";
    byId("sets").replaceChildren(...sets.map((name) => new Option(name)));
    document.title = snapshot ? `${snapshot} · heapsh` : "heapsh";
  }
}
