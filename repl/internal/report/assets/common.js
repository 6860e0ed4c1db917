"use strict";

const byId = (id) => document.getElementById(id);

// Strings become text nodes. No text from a heap is ever parsed as HTML.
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

// snapshot is the one that the command needs to be current, if any. The shell has to turn
// back after it, or the next command that is copied would be about the wrong heap.
function commandButton(command, snapshot) {
  const { current, uses } = source.session;
  const lines = snapshot && snapshot !== current ? [uses[snapshot], command, uses[current]] : [command];
  const made = button("command", null, lines.join("\n"));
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

// readRow spells out the short keys of a report.Row.
function readRow(raw, parent, sheet) {
  const row = {
    label: raw.l ?? "", title: raw.t ?? "", className: raw.c ?? "", detail: raw.d ?? "", library: raw.u ?? "", package: raw.p ?? "",
    mark: raw.m, id: raw.i, snapshot: raw.s ?? sheet?.snapshot, isMany: raw.n, why: raw.w, figures: raw.f ?? [],
    isLast: raw.z, isSelected: raw.e, text: raw.v, pruned: raw.x ?? 0, prunedBytes: raw.b ?? 0, parent, sheet,
    // A server has more below a row that opens. pages counts those that it has sent.
    key: raw.k, opens: raw.o, pages: 0,
  };
  row.rows = (raw.r ?? []).map((below) => readRow(below, row, sheet));
  return row;
}

const allRows = (row) => row.rows.flatMap((below) => [below, ...allRows(below)]);

const rowName = (row) => [row.label, row.title].filter(Boolean).join(": ");

function ancestry(row) {
  const rows = [];
  for (let above = row; above; above = above.parent) rows.push(above);
  return rows.reverse();
}

// The first packages that are asked for get a colour each.
const tints = new Map();

function tintOf(row) {
  const colours = 7;
  if (!row.package) return "tint-none";
  if (source.session.builtIn?.includes(row.package)) return "tint-sdk";
  if (source.session.runtime?.includes(row.package)) return "tint-none";
  if (!tints.has(row.package)) tints.set(row.package, tints.size < colours ? `tint-${tints.size}` : "tint-other");
  return tints.get(row.package);
}

function tell(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

// warnOfAddress says where the page shows something else than its address has asked for.
function warnOfAddress(message) {
  byId("misled").textContent = message;
  byId("misled").hidden = !message;
}

// takeFocus also works on an element that the Tab key passes over.
function takeFocus(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// compareNames is the order of views.CompareNames.
function compareNames(a, b) {
  const lower = (name) => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const compare = (x, y) => Number(x > y) - Number(x < y);
  return compare(lower(a), lower(b)) || compare(a, b);
}

// Refusal is an error whose message is for the reader.
class Refusal extends Error {}

let runningTasks = 0;

// attempt runs work that may have to wait for a server. The page shows as busy meanwhile.
async function attempt(work) {
  runningTasks++;
  document.body.classList.add("busy");
  try {
    await work();
  } catch (error) {
    if (error instanceof Refusal) tell(error.message);
    else if (error.name !== "AbortError") throw error;
  } finally {
    runningTasks--;
    document.body.classList.toggle("busy", runningTasks > 0);
  }
}
