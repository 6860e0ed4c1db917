// ReferencePanel shows what refers to an object, and its path from a root.
class ReferencePanel {
  constructor(panel) {
    this.panel = panel;
  }

  showRow(row, isGroup, showIds) {
    this.showIds = showIds;
    if (!row?.id) {
      this.panel.replaceChildren(element("p", "aside", row ? "This row is not an object, so nothing refers to it." : "Select a row to see what refers to it."));
      return;
    }
    this.draw([{ id: row.id, title: row.title, note: [row.library, isGroup && "Of this row, the object that retains most."].filter(Boolean) }]);
  }

  // trail is the objects that the reader has climbed through, the one to show last.
  draw(trail) {
    const { id, title, note = [] } = trail.at(-1);
    const object = data.objects[id];
    const go = (next) => {
      this.draw(next);
      this.panel.querySelector("button").focus();
    };
    const line = (reference) => this.line(reference, () => go([...trail, { id: reference.i }]));
    const parts = [
      trail.length > 1 && button("label", () => go(trail.slice(0, -1)), "← Back"),
      element("div", "",
        element("h3", "", object?.t ?? title, " ", element("span", "id", `@${id}`)),
        object?.d && element("p", "", object.d),
        ...note.map((text) => element("p", "aside", text)),
        object && element("p", "aside", `Retains ${spellBytes(object.s)}.`)),
    ];
    if (object?.r) {
      const route = this.route(id);
      parts.push(
        element("h4", "", `References to it (${spellNumber(object.r.length + (object.x ?? 0))})`),
        element("ul", "", ...object.r.map(line), object.x && element("li", "aside", `… ${spellNumber(object.x)} more, pruned from this report`)),
        route.length > 1 && element("h4", "", "Path from a root"),
        route.length > 1 && element("ol", "route", route[0].i && element("li", "aside", "…"), ...route.map(line)));
    } else {
      parts.push(element("p", "aside", "The references to it are not in this report."));
    }
    parts.push(element("h4", "", "In the shell"), element("div", "commands", commandButton(`why @${id}`), commandButton(`refs @${id}`)));
    this.panel.replaceChildren(...parts.filter(Boolean));
  }

  // The first reference to each object is the one on its path.
  route(id) {
    const route = [];
    for (let step = data.objects[id].r[0]; step && !route.includes(step); step = data.objects[step.i]?.r?.[0]) {
      route.unshift(step);
    }
    return route;
  }

  line(reference, onClick) {
    const label = element("span", "label", reference.l);
    const weak = reference.w && element("span", "aside", " (weak)");
    if (!reference.i) return element("li", "", label, weak);
    return element("li", "", button("", onClick, label, element("span", "aside", " of "), element("span", "title", data.objects[reference.i].t),
      this.showIds && element("span", "id", ` @${reference.i}`), weak));
  }
}
