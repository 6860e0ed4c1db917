const columnKinds = {
  retained: { title: "Retained", spell: spellBytes, meaning: "What would be freed along with it" },
  own: { title: "Own", spell: spellBytes, meaning: "The objects with their storage, and with the built-ins that are hidden below them" },
  shallow: { title: "Shallow", spell: spellBytes, meaning: "The objects alone. Their storage, such as a list's array, is a type of its own" },
  credited: { title: "Selected", spell: spellBytes, meaning: "The selected objects, with the selected built-ins that are hidden below them" },
  count: { title: "Count", spell: spellNumber, meaning: "How many objects the row stands for" },
  selectedBytes: { title: "Selected", spell: spellBytes, meaning: "The size of the selected objects whose paths lead through this row" },
  selectedCount: { title: "Objects", spell: spellNumber, meaning: "How many of the selected objects have a path through this row" },
  retainedDelta: { title: "Δ Retained", spell: signed(spellBytes), isChange: true, meaning: "The change in what would be freed along with it" },
  bytesDelta: { title: "Δ Size", spell: signed(spellBytes), isChange: true, meaning: "The change in size; from the roots, with all rows below" },
  countDelta: { title: "Δ Count", spell: signed(spellNumber), isChange: true, meaning: "The change in the number of objects" },
  added: { title: "Added", spell: spellNumber, meaning: "Objects that are only in the later snapshot" },
  removed: { title: "Removed", spell: spellNumber, meaning: "Objects that are only in the earlier snapshot" },
};

const markWords = { nested: "nested", seen: "unfolded elsewhere", cycle: "cycle", weak: "weak", dead: "dead" };

// drawGrid fills the table with some lines of a Grid, and returns the element of each row.
function drawGrid(grid, lines) {
  const elements = new Map();
  const body = element("tbody");
  for (const line of lines.slice(0, grid.limit)) {
    const made = line.row ? drawRow(grid, line) : drawRest(grid, line);
    if (line.row) elements.set(line.row, made);
    body.append(made);
  }
  if (lines.length > grid.limit) {
    body.append(drawNote(grid, 0, button("", () => grid.showMore(), `Show more (${spellNumber(lines.length - grid.limit)} to go)`)));
  } else if (lines.length === 0) {
    body.append(drawNote(grid, 0, grid.matches ? "No row of this report matches." : "Nothing here."));
  }
  body.addEventListener("keydown", (event) => grid.onKey(event));
  grid.table.replaceChildren(drawHead(grid), body);
  return elements;
}

function kindOfColumn(sheet, column) {
  const kind = columnKinds[column];
  const scopeTitle = { added: "Added", kept: "Left over" }[sheet.scope];
  return column === "selectedBytes" && scopeTitle ? { ...kind, title: scopeTitle } : kind;
}

function drawHead(grid) {
  const heading = (column, { title, meaning = "" }) => {
    const cell = element("th", "", button("", () => attempt(() => grid.sortBy(column)), title));
    cell.title = meaning;
    if (column === grid.sort.column) cell.ariaSort = (column === "name") === grid.sort.isReversed ? "descending" : "ascending";
    return cell;
  };
  return element("thead", "", element("tr", "",
    heading("name", { title: grid.sheet.view === "types" ? "Type" : "Object" }),
    ...grid.sheet.columns.map((column) => heading(column, kindOfColumn(grid.sheet, column))),
    element("th", "id", "Id")));
}

function drawRow(grid, { row, level, isRepeat: isSeen }) {
  const twist = element("span", "twist");
  const isType = grid.sheet.view === "types" && level === 0;
  // A server does not know by which rows the reader came.
  const isCycle = source.isServed && grid.hasHeadings && row.id && ancestry(row.parent).some((above) => above.id === row.id);
  const asides = [row.detail, isSeen && !isCycle ? "see above" : markWords[isCycle ? "cycle" : row.mark], isType && row.className, isType && row.library].filter(Boolean).join(" · ");
  const isPlain = ["each", "gap", "value"].includes(row.mark);
  const title = row.mark === "gap" ? "… many more levels" : row.title;
  const name = element("td", "", drawOthers(grid, row), !grid.isFlat && twist, element("span", isPlain ? "swatch" : `swatch ${tintOf(row)}`),
    element("span", isPlain ? "title plain" : "title", title), row.label && element("span", "label", ` ${row.label}`), asides && element("span", "aside", ` ${asides}`));
  name.title = [rowName(row), row.detail, row.className, row.library].filter(Boolean).join("\n");
  indent(name, grid.isFlat ? 0.4 : level);
  const made = element("tr", grid.matches && !grid.matches.has(row) ? "context" : "", name,
    ...grid.sheet.columns.map((column, i) => drawFigure(grid, row, columnKinds[column], i)),
    element("td", "id", row.id && `@${row.id}`));
  made.ariaLevel = level + 1;
  made.tabIndex = -1;
  const opens = row.rows.length > 0 || row.pruned > 0 || (row.opens && row.pages === 0);
  if (opens) made.ariaExpanded = grid.open.has(row);
  made.addEventListener("click", (event) => {
    const toggles = event.target === twist || event.detail === 2 || row.mark === "each";
    // The first click of a double click has toggled these already.
    const isRepeat = event.detail > 1 && (event.target === twist || row.mark === "each");
    if (!isRepeat) attempt(() => (opens && toggles ? grid.toggle(row) : grid.select(row)));
  });
  return made;
}

// drawOthers offers the rest of the rows below one that has only the way to an object.
function drawOthers(grid, row) {
  if (!row.opens || row.pages > 0 || row.rows.length === 0 || !grid.open.has(row)) return null;
  const made = button("others", (event) => {
    event.stopPropagation();
    attempt(() => grid.loadMore(row));
  });
  made.title = "Show the other rows below this one";
  made.ariaLabel = made.title;
  made.tabIndex = -1; // The keys fold the row and unfold it, which does the same.
  return made;
}

// Deep rows are indented less and less, so that their names stay in sight.
function indent(cell, level) {
  const fullLevels = 12;
  cell.style.setProperty("--level", level <= fullLevels ? level : fullLevels * (1 + Math.log(level / fullLevels)));
}

function drawFigure(grid, row, column, i) {
  const figure = row.figures[i];
  // Of what is left over, only the types are compared, and not their single objects.
  const isUnknown = figure === undefined || (column.isChange && grid.sheet.scope === "kept" && row.parent !== grid.sheet.top);
  if (isUnknown || (row.mark === "value" && !row.figures[0])) return element("td");
  const isNothing = figure === 0 && (column.isChange || !(row.id || grid.sheet.view === "types"));
  const cell = element("td", "", isNothing ? "–" : column.spell(figure));
  if (column.isChange) {
    cell.className = figure === 0 ? "aside" : figure > 0 ? "up" : "down";
  } else if (i === 0) {
    cell.className = "share";
    cell.style.setProperty("--share", `${(100 * figure) / grid.largest}%`);
  }
  return cell;
}

function drawRest(grid, { rest, level }) {
  if (source.isServed) {
    const offer = rest.pages === 0 ? "Show the other rows" : `Show more (${spellNumber(rest.pruned)} to go)`;
    return drawNote(grid, level, button("", () => attempt(() => grid.loadMore(rest)), offer));
  }
  const bytes = rest.prunedBytes && grid.sheet.columns[0] === "retained" ? `, retaining ${spellBytes(rest.prunedBytes)}` : "";
  return drawNote(grid, level, `… ${spellNumber(rest.pruned)} more, pruned from this report${bytes}`);
}

function drawNote(grid, level, content) {
  const cell = element("td", "", element("span", "twist"), content);
  cell.colSpan = 1 + grid.sheet.columns.length;
  indent(cell, level);
  return element("tr", "more", cell, element("td", "id"));
}
