// Address is what the page shows, kept in the fragment of its URL. The controls only
// change the address, and all is drawn from it, so that Back cannot set them at odds.
class Address {
  // `object` is an id in the snapshot `of`. `from` and `to` are the snapshots of a comparison.
  // `filterOf` is the snapshot that the filter was written for, if that is not the one shown.
  // `row` is the trail of a selected row that its object would not lead back to, and `zoom` that of the picture's top.
  // `sort` is a column, with a minus before it for the reverse order.
  static defaults = {
    snapshot: "", view: "", filter: "", filterOf: "", builtins: "on", ids: "off",
    from: "", to: "", scope: "all", by: "types", object: "", of: "", row: "", sort: "", zoom: "",
  };

  constructor(onChange) {
    this.onChange = onChange;
    // rows has the selected row of each entry of the history. A URL has only the row's object.
    this.rows = new Map();
    this.read();
    addEventListener("popstate", () => {
      this.read();
      onChange({ locate: !this.rows.has(this.entry) });
    });
  }

  read() {
    clearTimeout(this.unwritten);
    this.unwritten = null;
    const given = new URLSearchParams(location.hash.slice(1));
    this.state = Object.fromEntries(Object.entries(Address.defaults).map(([name, fallback]) => [name, given.get(name) ?? fallback]));
    this.entry = history.state ?? Math.random();
  }

  get row() {
    return this.rows.get(this.entry);
  }

  // after is the state after some changes. An id or a set in the filter stays that of its own snapshot.
  after(changes) {
    const state = { ...this.state, ...changes };
    if ("object" in changes) state.row = changes.row ?? "";
    if (["view", "scope", "by"].some((name) => state[name] !== this.state[name])) state.sort = "";
    const home = this.state.filterOf || this.state.snapshot;
    state.filterOf = "filter" in changes || !state.filter || home === state.snapshot ? "" : home;
    return state;
  }

  // spell is the fragment for the state after some changes.
  spell(changes = {}) {
    const state = Object.entries(this.after(changes));
    return `#${new URLSearchParams(state.filter(([name, value]) => value !== Address.defaults[name]))}`;
  }

  change(changes, row) {
    this.state = this.after(changes);
    this.rows.set(this.entry, row);
  }

  // go makes a step that Back undoes. The other options are those of Explorer.redraw.
  go(changes, { row = "object" in changes ? null : this.row, ...options } = {}) {
    this.write();
    this.entry = Math.random();
    this.change(changes, row);
    history.pushState(this.entry, "", this.spell());
    this.onChange(options);
  }

  // amend changes the current step. Browsers limit how often the URL may change, and a held key is faster.
  amend(changes, row) {
    const pause = 150;
    this.change(changes, row);
    this.unwritten ??= setTimeout(() => this.write(), pause);
  }

  write() {
    clearTimeout(this.unwritten);
    this.unwritten = null;
    history.replaceState(this.entry, "", this.spell());
  }
}

// objectAddress is the changes that choose an object, or none.
const objectAddress = (snapshot, id) => ({ object: id ? String(id) : "", of: id && snapshot !== source.session.snapshot ? snapshot : "" });
