// ObjectPanel shows an object: why it is alive, its members, its referrers and its places in the views.
class ObjectPanel {
  static places = { dominators: "Dominators", tree: "Roots", types: "Types" };

  constructor(address) {
    this.address = address;
    this.panel = byId("references");
  }

  forget() {
    this.subject = null;
  }

  // row is the one that the object was chosen by, if any. isWide says that the panel has the whole tab.
  async show(subject) {
    // Drawing the same again would lose the reader's place.
    if (this.subject && ["snapshot", "id", "row", "isWide", "app"].every((name) => this.subject[name] === subject[name])) return;
    this.subject = subject;
    this.requests?.abort();
    this.requests = new AbortController();
    const { signal } = this.requests;
    const { snapshot, id, row } = subject;
    const object = id ? source.object(snapshot, id, signal, subject.app) : {};
    const whyOfRow = row && source.whyOfRow(row, signal);
    // In a comparison, the hold that has grown may be any of them.
    const hasRoom = Boolean(whyOfRow && row.sheet.scope) || (subject.isWide && matchMedia("(min-width: 1001px)").matches);
    const parts = {
      head: [object.head, (head) => this.drawHead(head ?? row)],
      why: [whyOfRow ?? object.why?.(), (why) => (why ? drawWhy(why, (...link) => this.linkTo(...link), hasRoom) : [])],
      members: [object.members, (list) => this.drawList("Fields and elements", list, (member) => this.drawMember(member))],
      referrers: [object.referrers, (list) => this.drawReferrers(list)],
      path: [object.route, (route) => (whyOfRow ? [] : this.drawRoute(route))],
    };
    const sections = Object.keys(parts).map((name) => element("div", name, name === "why" && element("p", "aside", "Finding what holds it…")));
    const filled = Promise.all(Object.values(parts).map(async ([coming, draw], i) => {
      const content = await coming;
      if (!signal.aborted) sections[i].replaceChildren(...draw(content).filter(Boolean));
    }));
    // What comes quickly is drawn all at once, so that nothing moves under the pointer.
    const patience = 250;
    try {
      await Promise.race([filled, new Promise((resolve) => setTimeout(resolve, patience))]);
      if (signal.aborted) return;
      const hadFocus = this.panel.contains(document.activeElement);
      this.panel.replaceChildren(...sections, this.drawCommands());
      this.panel.scrollTop = 0;
      if (subject.isWide) scrollTo(0, 0);
      if (hadFocus) takeFocus(this.panel.querySelector("a") ?? this.panel);
      await filled;
    } catch (error) {
      if (signal.aborted) return;
      this.forget();
      if (!(error instanceof Refusal)) throw error;
      this.panel.replaceChildren(element("p", "up", error.message));
    }
  }

  // link is a real one, so that it can be copied or opened in another tab.
  link(changes, options, ...children) {
    const made = element("a", "", ...children);
    made.href = this.address.spell(changes);
    made.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.address.go(changes, options);
    });
    return made;
  }

  // A root and a number are no objects to go to.
  linkTo(id, ...children) {
    const { snapshot } = this.subject;
    const isKnown = id && (source.isServed || source.object(snapshot, id).head);
    return isKnown ? this.link(objectAddress(snapshot, id), {}, ...children) : element("span", "", ...children);
  }

  drawHead(head) {
    const { id, row, snapshot } = this.subject;
    if (!id) {
      const absence = row?.sheet.scope === "all" && row.mark !== "each" ? "It has no object in the later snapshot." : "This row is not an object.";
      return [row && element("h3", "", row.title), element("p", "aside", row ? absence : "Select a row to see what holds it.")];
    }
    const [retained, own] = head && head !== row ? head.figures : [];
    const facts = [
      retained !== undefined && `Retains ${spellBytes(retained)}`, own !== undefined && `own ${spellBytes(own)}`,
      head?.mark === "dead" && "dead", snapshot !== source.session.snapshot && `in ${snapshot}`,
    ];
    const origin = [head?.className || row?.className, head?.library || row?.library];
    return [
      element("h3", "", head?.title, " ", element("span", "id", `@${id}`)),
      head?.detail && element("p", "", head.text ? head.detail.replace(/: ".*/, "") : head.detail),
      head?.text && element("p", "text", head.text),
      ...[origin, facts].map((words) => words.filter(Boolean).join(" · ")).map((line) => line && element("p", "aside", line)),
      row?.isMany && element("p", "aside", "This is one of the objects that the row stands for."),
      this.drawPlaces(),
    ];
  }

  drawPlaces() {
    const { id, snapshot, isWide } = this.subject;
    if (!source.isServed && snapshot !== source.session.snapshot) return null;
    const here = { object: String(id), of: "", filter: "", ...(source.isServed && { snapshot }) };
    const links = Object.entries(ObjectPanel.places).map(([view, title]) => this.link({ ...here, view }, { locate: true, focus: true }, title));
    if (source.isServed && !isWide) links.push(this.link({ view: "object", ...objectAddress(snapshot, id) }, {}, "Object"));
    return element("p", "places", element("span", "aside", "Show in"), ...links);
  }

  drawMember(member) {
    const isValue = member.mark === "value";
    return element("li", "member", this.linkTo(member.id,
      element("span", "label", member.label), " ",
      element("span", isValue ? "value" : "title", isValue ? member.detail || member.title : member.title),
      !isValue && member.detail && element("span", "", ` ${member.detail}`),
      member.mark === "weak" && element("span", "aside", " (weak)"), this.drawId(member)),
    !isValue && member.figures[0] > 0 && element("span", "aside", spellBytes(member.figures[0])));
  }

  drawReferrer(referrer) {
    return element("li", "", this.linkTo(referrer.id,
      element("span", "label", referrer.label),
      referrer.id && element("span", "aside", " of "), referrer.id && element("span", "title", referrer.title),
      referrer.mark === "weak" && element("span", "aside", " (weak)")), this.drawId(referrer));
  }

  // The style sheet spells it out if the switch is on, so that the switch needs no redrawing.
  drawId({ id }) {
    const made = element("span", "id");
    if (id) made.dataset.id = ` @${id}`;
    return made;
  }

  drawReferrers(list) {
    if (!list) return [this.subject.id && element("p", "aside", "The references to it are not in this report.")];
    return this.drawList("References to it", list, (referrer) => this.drawReferrer(referrer));
  }

  drawRoute(route = []) {
    if (route.length < 2) return [];
    const steps = route.map((step) => this.drawReferrer(step));
    return [element("h4", "", "Path from a root"), element("ol", "route", route[0].id && element("li", "aside", "…"), ...steps)];
  }

  // list is a page of rows. It counts the rest as pruned, and a server's has a way to the next.
  drawList(title, list, drawItem) {
    if (!list || list.rows.length === 0) return [];
    const fewItems = 12;
    const items = element("ul");
    const add = (page, from, to) => {
      items.append(...page.rows.slice(from, to).map(drawItem));
      const left = page.rows.slice(to).length + page.pruned;
      if (left === 0) return;
      const last = element("li", "more", `… ${spellNumber(left)} more, pruned from this report`);
      const showMore = async () => {
        const isOnPage = to < page.rows.length;
        const next = isOnPage ? page : await page.next();
        if (!last.parentElement) return; // A second click has asked for the same.
        last.remove();
        const known = items.children.length;
        add(next, isOnPage ? to : 0, Infinity);
        // The button that had the focus has gone.
        takeFocus(items.children[known]?.querySelector("a") ?? items.children[known] ?? items);
      };
      if (page.next) last.replaceChildren(button("", () => attempt(showMore), `Show more (${spellNumber(left)} to go)`));
      items.append(last);
    };
    add(list, 0, this.subject.isWide ? Infinity : fewItems);
    return [element("h4", "", `${title} (${spellNumber(list.rows.length + list.pruned)})`), items];
  }

  drawCommands() {
    const { id, snapshot } = this.subject;
    const commands = ["why", "refs", "examine"].map((command) => commandButton(`${command} @${id}`, snapshot));
    return element("div", "shell", id && element("h4", "", "In the shell"), id && element("div", "commands", ...commands));
  }
}
