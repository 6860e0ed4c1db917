// EmbeddedSource has the rows that a report carries in its own file. A served page has
// FetchedSource in its place, with the same methods.
class EmbeddedSource {
  isServed = false;

  constructor() {
    this.data = JSON.parse(byId("data").textContent);
    this.session = this.data.session;
    for (const sheet of this.data.sheets) sheet.top = readRow(sheet.top, null, sheet);
  }

  // The program's packages that retain most get the colours.
  open() {
    if (tints.size === 0) this.sheet({ snapshot: this.session.snapshot, view: "types", app: true }).top.rows.forEach(tintOf);
    return "";
  }

  sheet(listing) {
    return this.data.sheets.find((sheet) => ["snapshot", "from", "scope", "view", "app"].every((name) => (sheet[name] || "") === (listing[name] || "")));
  }

  offers(listing) {
    return Boolean(this.sheet(listing));
  }

  counterpart(sheet, row) {
    return row;
  }

  // find gives the row of an object or, if that was pruned, the nearest that leads to it.
  find(sheet, id) {
    const objects = this.data.objects[sheet.snapshot] ?? {};
    const rows = allRows(sheet.top);
    const withId = (wanted) => rows.find((row) => wanted && row.id === wanted && row.mark !== "seen" && row.mark !== "cycle");
    const own = withId(id);
    if (own || sheet.scope) return { row: own, isItsRow: Boolean(own) };
    const place = Number(sheet.app);
    if (sheet.view === "dominators") {
      const isItsRow = Boolean(objects[id]?.m & (1 << place));
      const group = objects[id]?.g?.[place];
      return { row: group ? withId(group) : isItsRow && rows.find((row) => row.mark === "unowned"), isItsRow };
    }
    if (sheet.view === "tree") return { row: this.route(objects, id).map((step) => step.i).reverse().map(withId).find(Boolean) };
    const type = this.sheet({ ...sheet, app: false }).top.rows.find((row) => row.id === (objects[id]?.y ?? id));
    // Without built-ins, the row of such a type stands for only a few of its objects.
    if (!type || (sheet.app && this.session.builtIn?.includes(type.package))) return {};
    const row = rows.find((other) => ["title", "className", "library"].every((name) => other[name] === type[name]));
    return { row, isItsRow: Boolean(row) };
  }

  // The first reference to each object is the one on its path.
  route(objects, id) {
    const route = [];
    for (let step = objects[id]?.r?.[0]; step && !route.includes(step); step = objects[step.i]?.r?.[0]) route.unshift(step);
    return route;
  }

  // object has the parts of the object's panel. Those that a report lacks are left out.
  object(snapshot, id) {
    const objects = this.data.objects[snapshot] ?? {};
    const object = objects[id];
    if (!object) return {};
    const item = (reference) => ({ label: reference.l, id: reference.i, title: objects[reference.i]?.t, mark: reference.w && "weak" });
    return {
      head: { title: object.t, detail: object.d, text: object.v, figures: [object.s] },
      referrers: object.r && { rows: object.r.map(item), pruned: object.x ?? 0 },
      route: this.route(objects, id).map(item),
    };
  }

  whyOfRow(row) {
    return this.data.whys[row.why - 1];
  }
}

const source = new EmbeddedSource();
