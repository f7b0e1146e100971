/** The outline: the zoomed folder as a sortable tree or, with "marked only", every mark and its ancestors. */

import { button, element, fill } from "../shell/dom.js";
import { counted } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, exactly } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { join, nameOf, namesBelow, parentOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { afterChart } from "./loadorder.js";
import { map, watchMap, zoomPath } from "./model.js";
import { reveal, zoomTo } from "./navigation.js";
import { RowList } from "./rows.js";

/** @import { Line } from "./rows.js" */
/** @typedef {keyof typeof ORDERS} Order */

const FIRST_ROWS = 50;

const ORDERS = {
  name: ["Name", "Sort by name."],
  size: ["Size", "Sort by the space taken on disk."],
  files: ["Files", "Sort by the number of files inside."],
  age: ["Age", "Sort by the time since any file inside was written."],
};

let sorting = { order: /** @type {Order} */ ("size"), reverse: false };
/**
 * Whether each folder is expanded, where the user or a selection has decided it.
 * @type {Map<string, boolean>}
 */
const opened = new Map();
/**
 * How many rows to list, for each folder where the user asked for more.
 * @type {Map<string, number>}
 */
const limits = new Map();
/** @type {Map<string, Promise<View.Outline>>} */
const listings = new Map();
/**
 * The selected path, which is listed even if the row limit or "Marked only" would hide it.
 * @type {string | null}
 */
let revealed = null;
/** Whether "Marked only" is in effect. */
let pruned = false;

const list = new RowList(
  "Outline",
  (row) => (row.kind === "folder" ? zoomTo : reveal)(row.path),
  ({ row }, open) => {
    opened.set(row.path, open);
    refresh();
  },
);
const headings = element("div", { class: "row headings" });
const toggle = element("input", {
  type: "checkbox",
  onchange: () => ask("marked_only", { on: toggle.checked }).catch(complain),
});
const toggleHint = "List only what has a verdict, and the folders that lead there. Changes no mark.";
export const markedOnly = element("label", { "data-hint": toggleHint }, toggle, "Marked only");

export const outline = element("div", { id: "outline" }, headings, list.node);

const refresh = refresher(afterChart(load));

async function load() {
  if (!map.scan) {
    list.show([], 0);
    return;
  }
  const top = pruned ? map.scan.path : zoomPath();
  const markAncestors = pruned ? foldersAboveMarks() : new Set();
  // A zoomed folder that has gone is not an error: the chart zooms out of it.
  const listing = await listingOf(top).catch((error) => (state.zoom ? null : Promise.reject(error)));
  const lines = listing ? await linesOf(top, 0, markAncestors) : [];
  const empty = { text: pruned ? "The mark is on the whole folder." : (listing?.empty ?? ""), level: 0 };
  list.show(lines.length ? lines : [empty], listing?.bytes ?? 0);
}

function foldersAboveMarks() {
  const folders = new Set();
  for (let path of map.marks.keys()) {
    while (path !== "/" && !folders.has(parentOf(path))) {
      path = parentOf(path);
      folders.add(path);
    }
  }
  return folders;
}

/**
 * Returns the lines for a folder's contents, including those of its expanded subfolders.
 * @param {string} folder
 * @param {number} level
 * @param {Set<string>} markAncestors the folders that are open unless the user shuts them
 * @returns {Promise<Line[]>}
 */
async function linesOf(folder, level, markAncestors) {
  // A subfolder may have gone since its parent was listed. The change that took it reloads the list.
  const listing = await listingOf(folder).catch((error) => (level ? null : Promise.reject(error)));
  if (!listing) {
    return [];
  }
  const { rows, more, small } = listing;
  const branches = rows.map(async (listed) => {
    const row = { ...listed, path: join(folder, listed.name) };
    const expandable = pruned
      ? markAncestors.has(row.path) || namesBelow(row.path, revealed).length
      : row.opens;
    const expanded = expandable ? (opened.get(row.path) ?? pruned) : undefined;
    const reason = pruned ? map.marks.get(row.path)?.reason : undefined;
    const inside = expanded ? await linesOf(row.path, level + 1, markAncestors) : [];
    return [{ row, level, expanded, reason }, ...inside];
  });
  /** @type {Line[]} */
  const lines = (await Promise.all(branches)).flat();
  if (more.count && !pruned) {
    const onClick = () => {
      limits.set(folder, 4 * (limits.get(folder) ?? FIRST_ROWS));
      reload();
    };
    const text = `Show more of ${counted(more.count, "other")}`;
    lines.push({ text, level, bytes: more.bytes, onClick, key: `more ${folder}` });
  }
  if (small.count && !pruned) {
    lines.push({ text: `${counted(small.count, "file")} under 1 MiB`, level, bytes: small.bytes });
  }
  return lines;
}

/**
 * Fetches a folder's rows. They are cached until `reload`.
 * @param {string} folder
 */
function listingOf(folder) {
  const [next] = namesBelow(folder, revealed);
  const key = `${folder}\0${next ?? ""}`;
  const limit = limits.get(folder) ?? FIRST_ROWS;
  const listing =
    listings.get(key) ??
    ask("outline", { path: exactly(folder), ...sorting, limit, marked_only: pruned, reveal: revealed });
  listings.set(key, listing);
  return listing;
}

function reload() {
  listings.clear();
  refresh();
}

function showHeadings() {
  const cells = Object.entries(ORDERS).map(([order, [label, hint]]) => {
    const chosen = order === sorting.order;
    const sort = () => {
      sorting = { order: /** @type {Order} */ (order), reverse: chosen && !sorting.reverse };
      showHeadings();
      /** @type {HTMLElement} */ (headings.querySelector(`.${order}`)).focus();
      reload();
    };
    const ascending = (order === "name") !== sorting.reverse;
    const attributes = { class: `${order}${ascending ? " ascending" : ""}`, "aria-pressed": chosen };
    return button([label, chosen && icon("chevron")], hint, sort, attributes);
  });
  fill(headings, ...cells);
}

function followMarks() {
  const before = pruned;
  pruned = state.markedOnly && map.marks.size > 0;
  toggle.checked = pruned;
  if (pruned !== before) {
    opened.clear();
    revealed = null;
  }
  if (before && !pruned) {
    followSelection();
  }
  if (pruned || before) {
    reload();
  }
}

function followSelection() {
  revealed = state.selection;
  for (let path = revealed; path && nameOf(path) !== path; path = parentOf(path)) {
    opened.set(parentOf(path), true);
  }
  refresh();
}

showHeadings();
watch(["root"], () => {
  opened.clear();
  limits.clear();
});
watch(["connected"], reload);
watch(["zoom"], refresh);
watch(["selection"], followSelection);
watch(["markedOnly"], followMarks);
watchMap(["marks"], followMarks);
watchMap(["revision"], reload);
