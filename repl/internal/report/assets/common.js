"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

// Strings become text nodes. Nothing in the page is ever parsed as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  if (onClick) made.addEventListener("click", onClick);
  return made;
}

function commandButton(command) {
  const made = button("command", null, command);
  made.title = "Copy this command for the shell";
  return made;
}

const spellNumber = (n) => n.toLocaleString("en-US");

const spellCount = (n, noun) => `${spellNumber(n)} ${noun}${n === 1 ? "" : "s"}`;

// The shell rounds a tie to the even digit, and so must this.
const oneDecimal = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 1, maximumFractionDigits: 1, useGrouping: false, roundingMode: "halfEven",
});

function spellBytes(n) {
  if (Math.abs(n) < 1024) return `${n} B`;
  let size = n / 1024;
  let unit = 0;
  for (; Math.abs(size) >= 1023.95; unit++) size /= 1024;
  return `${oneDecimal.format(size)} ${"KMGTPE"[unit]}iB`;
}

const signed = (spell) => (n) => (n > 0 ? "+" : "") + spell(n);

// readRow spells out the short keys that the file has.
function readRow(raw, parent) {
  const row = {
    label: raw.l ?? "", title: raw.t ?? "", detail: raw.d ?? "", library: raw.u ?? "", package: raw.p ?? "",
    mark: raw.m, id: raw.i, figures: raw.f ?? [], pruned: raw.x ?? 0, prunedBytes: raw.b ?? 0, parent,
  };
  row.rows = (raw.r ?? []).map((below) => readRow(below, row));
  return row;
}

const allRows = (row) => row.rows.flatMap((below) => [below, ...allRows(below)]);

const rowName = (row) => [row.label, row.title].filter(Boolean).join(": ");

function ancestry(row) {
  return row ? [...ancestry(row.parent), row] : [];
}

for (const sheet of [...data.sheets, ...(data.comparisons ?? []).flatMap((c) => c.sheets)]) {
  sheet.top = readRow(sheet.top, null);
}

const findSheet = (view, app) => data.sheets.find((sheet) => sheet.view === view && sheet.app === app);

// The program's packages that retain most get a colour each.
const tints = (() => {
  const colours = 7;
  const rows = findSheet("types", true).top.rows.filter((row) => row.package);
  const packages = [...new Set(rows.map((row) => row.package))];
  return new Map([
    ...data.builtIn.map((name) => [name, "tint-sdk"]),
    ...packages.map((name, i) => [name, i < colours ? `tint-${i}` : "tint-other"]),
  ]);
})();

const tintOf = (row) => tints.get(row.package) ?? "tint-none";
