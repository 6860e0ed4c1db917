const columnKinds = {
  retained: { title: "Retained", spell: spellBytes },
  own: { title: "Own", spell: spellBytes },
  count: { title: "Count", spell: spellNumber },
  retainedDelta: { title: "Δ Retained", spell: signed(spellBytes), isChange: true },
  bytesDelta: { title: "Δ Size", spell: signed(spellBytes), isChange: true },
  countDelta: { title: "Δ Count", spell: signed(spellNumber), isChange: true },
  added: { title: "Added", spell: spellNumber },
  removed: { title: "Removed", spell: spellNumber },
};

const markWords = { nested: "nested", seen: "unfolded elsewhere", cycle: "cycle", weak: "weak", dead: "dead" };

// Grid draws a sheet as a sortable tree. It remembers its order, folds and selection.
class Grid {
  static pageRows = 300;
  static byName = -1;

  constructor(table, sheet, onSelect) {
    Object.assign(this, { table, sheet, onSelect });
    this.columns = sheet.columns.map((name) => columnKinds[name]);
    this.isFlat = sheet.view === "types" || sheet.view === "class";
    // As in the shell, a change in size ranks first, except along the dominators.
    const column = sheet.view === "dominators" ? 0 : Math.max(0, sheet.columns.indexOf("bytesDelta"));
    this.largest = Math.max(1, ...sheet.top.rows.map((row) => Math.abs(row.figures[column])));
    // The headings of the roots have an order of their own.
    this.keepsTop = sheet.view === "tree" && sheet.columns[0] === "retained";
    this.sort = { column, descending: true };
    this.limit = Grid.pageRows;
    this.filter = "";
    this.open = new Set();
    this.unfoldLargest();
    // Headings and roots have no size, and nothing refers to them.
    this.selected = this.lines().find((line) => line.row?.figures[1])?.row;
  }

  unfoldLargest() {
    const levels = 4;
    const unfold = (rows, level) => {
      for (const row of rows) {
        const isHeading = this.keepsTop && level === 0;
        if (level < levels && Math.abs(row.figures[this.sort.column]) >= this.largest / 10 && (isHeading ? row === rows[0] : row.rows.length <= 8)) {
          this.open.add(row);
          unfold(row.rows, level + 1);
        }
      }
    };
    unfold(this.sheet.top.rows, 0);
  }

  // The rows that match stay, along with those above them and those below.
  setFilter(filter) {
    if (filter === this.filter) return;
    this.unfiltered ??= this.open;
    this.filter = filter;
    this.limit = Grid.pageRows;
    const terms = filter.toLowerCase().split(/\s+/).filter(Boolean);
    if (terms.length === 0) {
      Object.assign(this, { open: this.unfiltered, unfiltered: null, matches: null });
      return;
    }
    this.matches = new Set(allRows(this.sheet.top).filter((row) => {
      const text = `${rowName(row)} ${row.detail} ${row.library} @${row.id ?? ""}`.toLowerCase();
      return terms.every((term) => text.includes(term));
    }));
    this.leads = new Set([...this.matches].flatMap((row) => ancestry(row.parent)));
    this.open = new Set(this.leads);
  }

  sorted(rows) {
    if (this.keepsTop && rows[0]?.parent === this.sheet.top) return rows;
    const { column, descending } = this.sort;
    const size = (row) => (this.columns[column].isChange ? Math.abs(row.figures[column]) : row.figures[column]);
    const ascending = column === Grid.byName ? (a, b) => rowName(a).localeCompare(rowName(b), "en", { numeric: true }) : (a, b) => size(a) - size(b);
    return [...rows].sort(descending ? (a, b) => ascending(b, a) : ascending);
  }

  // lines lists what is unfolded: rows, and below each row a line for what was pruned.
  lines(above = this.sheet.top, level = 0, whole = !this.matches) {
    const shown = above.rows.filter((row) => whole || this.matches.has(row) || this.leads.has(row));
    const lines = this.sorted(shown).flatMap((row) => [
      { row, level },
      ...(this.open.has(row) ? this.lines(row, level + 1, whole || (this.matches.has(row) && !this.leads.has(row))) : []),
    ]);
    return whole && above.pruned ? [...lines, { rest: above, level }] : lines;
  }

  draw(showIds = this.showIds) {
    this.showIds = showIds;
    const lines = this.lines();
    this.rows = lines.filter((line) => line.row).map((line) => line.row);
    this.limit = Math.max(this.limit, this.wanted ? lines.findIndex((line) => line.row === this.wanted) + 1 : 0);
    this.wanted = null;
    this.elements = new Map();
    const body = element("tbody", "", ...lines.slice(0, this.limit).map((line) => (line.row ? this.drawRow(line) : this.drawRest(line))));
    if (lines.length > this.limit) {
      body.append(this.drawNote(0, button("", () => this.showMore(), `Show more (${spellNumber(lines.length - this.limit)} to go)`)));
    } else if (lines.length === 0) {
      body.append(this.drawNote(0, this.matches ? "No row of this report matches." : "Nothing here."));
    }
    body.addEventListener("keydown", (event) => this.onKey(event));
    this.table.style.setProperty("--columns", this.columns.length + Number(showIds));
    this.table.replaceChildren(this.drawHead(), body);
    this.markSelected();
  }

  showMore() {
    const last = [...this.elements.keys()].at(-1);
    this.limit += Grid.pageRows;
    this.draw();
    this.select(last);
  }

  drawHead() {
    const heading = (title, column) => {
      const cell = element("th", "", button("", () => this.sortBy(column), title));
      if (column === this.sort.column) cell.ariaSort = this.sort.descending ? "descending" : "ascending";
      return cell;
    };
    return element("thead", "", element("tr", "",
      heading(this.isFlat ? "Type" : "Object", Grid.byName),
      ...this.columns.map((column, i) => heading(column.title, i)),
      this.showIds && element("th", "", "Id")));
  }

  sortBy(column) {
    this.sort = { column, descending: column === this.sort.column ? !this.sort.descending : column !== Grid.byName };
    this.draw();
    this.table.querySelector("[aria-sort] button").focus();
  }

  drawRow({ row, level }) {
    const twist = element("span", "twist");
    const asides = [row.detail, markWords[row.mark], this.isFlat && row.library].filter(Boolean).join(" · ");
    const name = element("td", "", !this.isFlat && twist, element("span", `swatch ${tintOf(row)}`),
      element("span", "title", row.title), row.label && element("span", "label", ` ${row.label}`), asides && element("span", "aside", ` ${asides}`));
    name.title = [rowName(row), row.detail, row.library].filter(Boolean).join("\n");
    name.style.setProperty("--level", this.isFlat ? 0.4 : level);
    const made = element("tr", this.matches && !this.matches.has(row) ? "context" : "", name,
      ...this.columns.map((column, i) => this.drawFigure(row, column, i)),
      this.showIds && element("td", "id", row.id && `@${row.id}`));
    made.ariaLevel = level + 1;
    made.tabIndex = -1;
    if (row.rows.length > 0 || row.pruned) made.ariaExpanded = this.open.has(row);
    made.addEventListener("click", (event) => (event.target === twist || event.detail === 2 ? this.toggle(row) : this.select(row)));
    this.elements.set(row, made);
    return made;
  }

  drawFigure(row, column, i) {
    const figure = row.figures[i];
    const cell = element("td", "", figure === 0 && (column.isChange || !(row.id || this.isFlat)) ? "–" : column.spell(figure));
    if (column.isChange) {
      cell.className = figure === 0 ? "aside" : figure > 0 ? "up" : "down";
    } else if (i === 0) {
      cell.className = "share";
      cell.style.setProperty("--share", `${(100 * figure) / this.largest}%`);
    }
    return cell;
  }

  drawRest({ rest, level }) {
    const bytes = rest.prunedBytes && !this.columns[0].isChange ? `, retaining ${spellBytes(rest.prunedBytes)}` : "";
    return this.drawNote(level, `… ${spellNumber(rest.pruned)} more, pruned from this report${bytes}`);
  }

  drawNote(level, content) {
    const cell = element("td", "", element("span", "twist"), content);
    cell.colSpan = 1 + this.columns.length + Number(this.showIds);
    cell.style.setProperty("--level", level);
    return element("tr", "more", cell);
  }

  // One row is in the order of the Tab key, and the arrows reach the others.
  markSelected() {
    const stop = this.elements.has(this.selected) ? this.selected : this.rows[0];
    for (const [row, made] of this.elements) {
      made.ariaSelected = row === this.selected;
      made.tabIndex = row === stop ? 0 : -1;
    }
    this.onSelect(this.selected);
  }

  select(row) {
    if (!row) return;
    this.selected = row;
    if (this.elements.has(row)) {
      this.markSelected();
    } else {
      this.wanted = row;
      this.draw();
    }
    this.elements.get(row)?.focus();
  }

  toggle(row) {
    if (!this.open.delete(row)) this.open.add(row);
    this.draw();
    this.select(row);
  }

  reveal(row) {
    for (const above of ancestry(row.parent)) this.open.add(above);
    this.draw();
    this.select(row);
  }

  onKey(event) {
    const row = [...this.elements].find(([, made]) => made === event.target)?.[0];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = (by) => this.select(this.rows[Math.max(0, Math.min(this.rows.length - 1, this.rows.indexOf(row) + by))]);
    const action = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(15),
      PageUp: () => step(-15),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      ArrowRight: () => (event.target.ariaExpanded === "false" ? this.toggle(row) : step(1)),
      ArrowLeft: () => (event.target.ariaExpanded === "true" ? this.toggle(row) : this.select(row.parent.parent && row.parent)),
      Enter: () => this.toggle(row),
    }[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  }
}
