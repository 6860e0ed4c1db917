// A trail names a row in a URL: a short digest of each row from the top down to it. It is the
// same in any order of the rows, and quotes nothing of the heap.

/**
 * @typedef {object} Row
 * @property {string} title
 * @property {string} label
 * @property {string} library
 * @property {number} [id]
 * @property {Row | null} parent
 * @property {Row[]} rows Those below it that have come so far.
 * @property {boolean} [opens] Whether a server has rows below it.
 * @property {number} pages How many pages of those have come.
 * @property {number} pruned How many are still missing.
 */

/**
 * @param {Row} row
 * @returns {string} FNV-1a of what tells it from its siblings.
 */
function digestOf(row) {
  let digest = 0x811c9dc5;
  for (const character of JSON.stringify([row.title, row.label, row.library, row.id])) {
    digest = Math.imul(digest ^ character.charCodeAt(0), 0x01000193);
  }
  return (digest >>> 0).toString(36);
}

/**
 * @param {Row} row
 * @returns {string} Its trail, which is "" for the top.
 */
export function trailOf(row) {
  const digests = [];
  for (let at = row; at.parent; at = at.parent) digests.unshift(digestOf(at));
  return digests.join(".");
}

// A row among millions is not worth a request for each hundred before it.
const mostPages = 30;

/**
 * @param {Row} top
 * @param {string} trail
 * @param {(row: Row) => Promise<void>} loadMore Adds a page to the rows below a row.
 * @returns {Promise<Row | undefined>} The row, if it is still there.
 */
export async function followTrail(top, trail, loadMore) {
  let row = top;
  for (const digest of trail.split(".").filter(Boolean)) {
    const above = row;
    const find = () => above.rows.find((below) => digestOf(below) === digest);
    const hasMore = () => above.opens && (above.pages === 0 || above.pruned > 0);
    for (let asked = 0; !find() && hasMore() && asked < mostPages; asked++) await loadMore(above);
    const found = find();
    if (!found) return undefined;
    row = found;
  }
  return row;
}
