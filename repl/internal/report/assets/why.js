// drawWhy lays out a report.Why. linkTo makes a link to the object with an id. Unless
// there is room, only the first hold of the first reason is in the open.
function drawWhy(why, linkTo, hasRoom) {
  // unlisted counts the items that the server has left out, and last tells of them.
  const firstAndRest = ([first, ...rest], noun, unlisted, last) => {
    const others = [...rest, unlisted > 0 && element("p", "aside", last)];
    if (hasRoom || rest.length === 0) return [first, ...others];
    return [first, element("details", "", element("summary", "", spellCount(rest.length + unlisted, noun)), ...others)];
  };
  const drawStep = (step, i) => element("span", "",
    i > 0 && element("span", "arrow", "\u00a0→ "),
    linkTo(step.i, element("span", "label", step.t)),
    step.e && element("span", "up", ` (${step.e}, ended)`));
  const drawHold = (hold) => element("div", "hold",
    element("p", "", ...hold.steps.map(drawStep)),
    ...(hold.notes ?? []).map((note) => element("p", "aside", note)));
  const drawReason = (reason) => element("div", "reason",
    reason.heading && element("p", "title", linkTo(reason.id, reason.heading)),
    ...reason.origin.map((remark) => element("p", "aside", remark)),
    ...firstAndRest(reason.holds.map(drawHold), "other hold", reason.moreHolds, `… and ${spellCount(reason.moreHolds, "more hold")}.`),
    element("p", "", reason.closing.join(" ")));
  return [element("h4", "", why.caption), why.remark && element("p", "aside", why.remark), ...firstAndRest(why.reasons.map(drawReason), "other group", why.moreReasons, why.rest)];
}
