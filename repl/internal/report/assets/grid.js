// Grid is a sheet as a sortable tree. It remembers its order, folds and selection.
class Grid {
  static pageRows = 300;
  // shown is the one that the table has now.
  static shown;

  constructor(sheet, onSelect, onSort) {
    this.table = byId("grid");
    this.sheet = sheet;
    this.onSelect = onSelect;
    this.onSort = onSort;
    this.isFlat = sheet.view === "types" && !source.isServed;
    // The headings of the roots have an order of their own.
    this.hasHeadings = sheet.view === "tree" && sheet.scope !== "all";
    this.sort = { column: sheet.sortedBy, isReversed: false };
    if (source.isServed) sheet.top.sortedAs = this.sort;
    this.largest = Math.max(1, ...sheet.top.rows.map((row) => this.size(row)));
    // A server sends its rows a page at a time anyway.
    this.limit = source.isServed ? Infinity : Grid.pageRows;
    this.filter = "";
    this.open = new Set();
    this.scrollTop = 0;
  }

  // size is the figure that a row is sorted by. A change counts whichever way it goes.
  size(row) {
    return Math.abs(row.figures[this.sheet.columns.indexOf(this.sort.column)] ?? 0);
  }

  async unfoldLargest() {
    const showsPaths = this.sheet.columns[0] === "selectedBytes";
    let levels = 4;
    // The paths to all that was added go on for ever, and those to a few objects are the answer.
    if (showsPaths) levels = this.sheet.scope ? 6 : 30;
    else if (source.isServed) levels = Number(this.hasHeadings);
    const fewRows = 8;
    let left = 40;
    const unfolded = new Set();
    const unfold = async (rows, level) => {
      for (const row of rows) {
        const isHeading = this.hasHeadings && level === 0;
        const isWanted = isHeading && !showsPaths ? row === rows[0] : this.size(row) >= this.largest / 10;
        if (level === levels || left === 0 || !isWanted || unfolded.has(row.id)) continue;
        if (row.id && this.hasHeadings && source.isServed) unfolded.add(row.id);
        await this.load(row);
        left = Math.max(0, left - 1);
        if (row.rows.length > 0 && (isHeading || showsPaths || row.rows.length <= fewRows)) {
          this.open.add(row);
          await unfold(this.sorted(row.rows), level + 1);
        }
      }
    };
    await unfold(this.sheet.top.rows, 0);
  }

  async load(row) {
    if (row.opens && row.pages === 0) await source.loadMore(row, this.sort);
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
      const text = `${rowName(row)} ${row.className} ${row.detail} ${row.library} @${row.id ?? ""}`.toLowerCase();
      return terms.every((term) => text.includes(term));
    }));
    this.leads = new Set([...this.matches].flatMap((row) => ancestry(row.parent)));
    this.open = new Set(this.leads);
    if (!this.matches.has(this.selected)) this.selected = null;
  }

  sorted(rows) {
    if (this.hasHeadings && rows[0]?.parent === this.sheet.top) return rows;
    const labels = new Intl.Collator("en", { numeric: true });
    const byName = (a, b) => compareNames(a.title, b.title) || labels.compare(a.label, b.label);
    const inOrder = this.sort.column === "name" ? byName : (a, b) => this.size(b) - this.size(a);
    const direction = this.sort.isReversed ? -1 : 1;
    // The rows that open to lists of objects stay on top.
    const isList = (row) => row.mark === "each";
    const ranked = rows.filter((row) => !isList(row) && !row.isLast);
    // What a server has sent in this order stays so, or a further page would not go on where the last has ended.
    if (rows[0]?.parent.sortedAs !== this.sort) ranked.sort((a, b) => direction * inOrder(a, b));
    return [...rows.filter(isList), ...ranked, ...rows.filter((row) => row.isLast)];
  }

  // markRepeats notes the lines whose object is unfolded, or is one of the selected, in an earlier line.
  markRepeats(lines) {
    const told = new Set();
    for (const line of lines.filter(({ row }) => row?.id)) {
      line.isRepeat = told.has(line.row.id);
      if (line.row.isSelected || (this.open.has(line.row) && line.row.rows.length > 0)) told.add(line.row.id);
    }
  }

  // lines lists what is unfolded: rows, and below each row a line for those that are missing.
  lines(above = this.sheet.top, level = 0, whole = !this.matches) {
    const shown = above.rows.filter((row) => whole || this.matches.has(row) || this.leads.has(row));
    const lines = this.sorted(shown).flatMap((row) => [
      { row, level },
      ...(this.open.has(row) ? this.lines(row, level + 1, whole || (this.matches.has(row) && !this.leads.has(row))) : []),
    ]);
    // A row that has only the way to an object offers the others itself, or a long way would end in a line for each step.
    const lacksRows = above.opens && above.pages === 0 ? above.rows.length === 0 : above.pruned > 0;
    return whole && lacksRows ? [...lines, { rest: above, level }] : lines;
  }

  // firstRow is the one to show beside the table until the reader chooses.
  firstRow() {
    const rows = this.lines().map((line) => line.row);
    if (this.selected && rows.includes(this.selected)) return this.selected;
    // On the paths to some objects, those are at the ends.
    const isSelection = (row) => this.sheet.columns[0] !== "selectedBytes" || this.sheet.scope || !this.open.has(row);
    const first = !this.sheet.scope && rows.find((row) => row?.isSelected);
    return first || rows.find((row) => row && (this.matches ? this.matches.has(row) : row.id && isSelection(row)));
  }

  // show puts the grid into the table, where it left off.
  show() {
    const scroller = this.table.parentElement;
    if (Grid.shown) Grid.shown.scrollTop = scroller.scrollTop;
    Grid.shown = this;
    this.draw();
    scroller.scrollTop = this.scrollTop;
  }

  draw(wanted) {
    if (Grid.shown !== this) return;
    const hadFocus = this.table.tBodies[0]?.contains(document.activeElement);
    const lines = this.lines();
    this.rows = lines.filter((line) => line.row).map((line) => line.row);
    if (wanted) this.limit = Math.max(this.limit, lines.findIndex((line) => line.row === wanted) + 1);
    if (this.hasHeadings && source.isServed) this.markRepeats(lines);
    this.elements = drawGrid(this, lines);
    this.mark(this.selected);
    if (hadFocus) this.elements.get(this.selected)?.focus({ preventScroll: true });
  }

  showMore() {
    const last = [...this.elements.keys()].at(-1);
    this.limit += Grid.pageRows;
    this.draw();
    this.select(last);
  }

  async loadMore(row) {
    const known = new Set(row.rows);
    await source.loadMore(row, this.sort);
    this.draw();
    // The button that had the focus has gone.
    if (Grid.shown === this) this.elements.get(row.rows.find((below) => !known.has(below)) ?? row)?.focus({ preventScroll: true });
  }

  // spellSort is the order as an address has it.
  spellSort() {
    const { column, isReversed } = this.sort;
    return column === this.sheet.sortedBy && !isReversed ? "" : `${isReversed ? "-" : ""}${column}`;
  }

  async restoreSort(spelled) {
    const column = spelled.replace(/^-/, "");
    if (column === "name" || this.sheet.columns.includes(column)) await this.reorder({ column, isReversed: column !== spelled });
  }

  async sortBy(column) {
    await this.reorder({ column, isReversed: column === this.sort.column && !this.sort.isReversed });
    if (Grid.shown !== this) return;
    this.draw();
    this.table.querySelector("[aria-sort] button")?.focus();
    this.onSort(this.spellSort());
  }

  async reorder(sort) {
    this.sort = sort;
    // Where only some rows have come, others may be first now.
    const partial = [this.sheet.top, ...allRows(this.sheet.top)].filter((row) => row.opens && row.pruned > 0);
    const onTheWay = new Set(ancestry(this.selected));
    for (const row of partial) {
      row.rows = row.rows.filter((below) => onTheWay.has(below)).map((below) => Object.assign(below, { isAhead: true }));
      row.pages = 0;
    }
    await Promise.all(partial.filter((row) => !row.parent || this.open.has(row)).map((row) => this.load(row)));
  }

  // One row is in the order of the Tab key, and the arrows reach the others.
  mark(row) {
    this.selected = row;
    const stop = this.elements.has(row) ? row : this.rows[0];
    for (const [other, made] of this.elements) {
      made.ariaSelected = other === row;
      made.tabIndex = other === stop ? 0 : -1;
    }
  }

  // reveal unfolds the rows above a row, and marks it.
  reveal(row) {
    for (const above of ancestry(row.parent)) this.open.add(above);
    this.selected = row;
    this.draw(row);
    const scroller = this.table.parentElement;
    const made = this.elements.get(row);
    const isInSight = made?.offsetTop > scroller.scrollTop && made.offsetTop < scroller.scrollTop + scroller.clientHeight - made.offsetHeight;
    if (made && !isInSight) scroller.scrollTop = made.offsetTop - scroller.clientHeight / 2;
  }

  // goToSelection brings the marked row into sight on the whole page, and gives it the keyboard.
  goToSelection() {
    const made = this.elements.get(this.selected) ?? this.elements.get(this.rows[0]) ?? byId("filter");
    takeFocus(made);
    made.scrollIntoView({ block: "nearest" });
  }

  select(row) {
    if (!row || Grid.shown !== this) return;
    if (!this.elements.has(row)) this.draw(row);
    this.mark(row);
    this.elements.get(row)?.focus();
    this.onSelect(row);
  }

  async toggle(row) {
    if (!this.open.delete(row)) {
      await this.load(row);
      this.open.add(row);
    }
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
      attempt(action);
    }
  }
}
