// FetchedSource asks the server for rows as they are opened. A report has EmbeddedSource
// in its place, with the same methods.
class FetchedSource {
  isServed = true;
  session = {};
  // isStale says that the shell may have changed the session since it was fetched.
  isStale = true;
  onStale = () => {};
  // lastWhy is the answer for the object that was explained last, which each tab would ask for again.
  lastWhy = {};

  async ask(route, parameters, signal) {
    const token = new URLSearchParams(location.search).get("token");
    const given = Object.entries({ token, version: this.session.version, ...parameters }).filter(([, value]) => value);
    let response;
    try {
      response = await fetch(`${route}?${new URLSearchParams(given)}`, { signal });
    } catch (error) {
      if (signal?.aborted) throw error;
      throw new Refusal("heapsh does not answer. If it has ended, start it again and open its new URL.");
    }
    if (response.ok) return response.json();
    const conflict = 409;
    if (response.status !== conflict) throw new Refusal(await response.text());
    this.onStale();
    throw new DOMException("The session has changed.", "AbortError");
  }

  // open returns what is out of date of all that was fetched before: "all", "names", or "" for nothing.
  async open(snapshot) {
    if (!this.isStale && snapshot === this.session.snapshot) return "";
    const before = this.session;
    this.session = await this.ask("session", { snapshot });
    this.isStale = false;
    const differs = (name) => this.session[name] !== before[name];
    if (differs("loads") || differs("snapshot")) return "all";
    return differs("version") ? "names" : "";
  }

  async hasChanged() {
    return !this.isStale && (await this.ask("version")) !== this.session.version;
  }

  contents() {
    return this.ask("contents", { snapshot: this.session.snapshot });
  }

  async sheet(listing, signal) {
    const sheet = { ...(await this.ask("rows", listing, signal)), listing };
    sheet.top = Object.assign(readRow(sheet.top, null, sheet), { opens: true, pages: 1 });
    return sheet;
  }

  offers({ from, snapshot, scope, app }) {
    if (scope === "all") return !app;
    return !scope || this.session.pairs.some((pair) => pair.from === from && pair.to === snapshot && pair.sameRun);
  }

  // loadMore adds the next page to the rows below a row.
  async loadMore(row, sort) {
    const page = row.pages;
    const { top } = await this.ask("rows", { ...row.sheet.listing, key: row.key, page, sort: sort?.column, reverse: sort?.isReversed });
    if (row.pages !== page) return; // A second click has asked for the same.
    const fetched = (top.r ?? []).map((raw) => this.adopt(row, readRow(raw, row, row.sheet), true));
    row.rows = [...row.rows.filter((below) => !below.isAhead && !fetched.includes(below)), ...fetched, ...row.rows.filter((below) => below.isAhead)];
    row.pruned = top.x ?? 0;
    row.sortedAs = sort;
    row.pages++;
  }

  // adopt returns the row that is already there for one that was fetched, or else that one.
  // A row is ahead if it is shown before its page has come.
  adopt(parent, row, hasPage) {
    const known = parent.rows.find((below) => below.key === row.key && below.label === row.label && (below.isAhead || !hasPage));
    if (known) return Object.assign(known, { isAhead: known.isAhead && !hasPage });
    if (!hasPage) parent.rows.push(Object.assign(row, { isAhead: true }));
    return row;
  }

  // graft puts a way from the top into a sheet, without the rows beside it, and returns its end.
  graft(sheet, way) {
    const end = way.reduce((parent, row) => this.adopt(parent, { ...row, parent, sheet, rows: [], pages: 0, pruned: 0 }, false), sheet.top);
    return way.length > 0 ? end : undefined;
  }

  counterpart(sheet, row) {
    return this.graft(sheet, ancestry(row).slice(1));
  }

  async find(sheet, id, signal) {
    const { top } = await this.ask("find", { ...sheet.listing, id }, signal);
    const row = this.graft(sheet, readRow(top, null, sheet).rows);
    return { row, isItsRow: row?.id === id };
  }

  object(snapshot, id, signal, app) {
    const list = async (route, page = 0) => ({
      ...readRow(await this.ask(route, { snapshot, id, page, app }, signal)),
      next: () => list(route, page + 1),
    });
    const members = list("members");
    return { head: members, members, referrers: list("referrers"), why: () => this.why(snapshot, id, signal) };
  }

  async why(snapshot, id, signal) {
    const name = JSON.stringify([this.session.loads, snapshot, id]);
    if (this.lastWhy.name !== name) this.lastWhy = { name, answer: await this.ask("why", { snapshot, id }, signal) };
    return this.lastWhy.answer;
  }

  whyOfRow(row, signal) {
    const standsForObjects = row.sheet.scope === "all" ? row.opens && row.mark !== "each" : row.isMany;
    return standsForObjects ? this.ask("why", { ...row.sheet.listing, key: row.key, id: row.id }, signal) : undefined;
  }
}

const source = new FetchedSource();
