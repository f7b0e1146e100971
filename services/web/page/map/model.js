/** The types and the state that the map's modules share. */

import { legible } from "../shell/format.js";
import { abbreviated } from "../shell/paths.js";
import { createStore, state } from "../shell/state.js";

/**
 * A tile as the charts hold it. One of kind "items" merges its `parts`, which are too small to draw.
 * @typedef {Omit<View.Tile, "kind" | "children"> & {
 *   kind: View.Tile["kind"] | "items", path: string, children?: Tile[], parts?: Tile[], parent?: Tile
 * }} Tile
 */

/** @typedef {View.PathRow} Row */
/** @typedef {View.ShownMark} Mark */
/** @typedef {Mark["verdict"]} Verdict */

export const {
  values: map,
  update: updateMap,
  watch: watchMap,
} = createStore({
  scan: /** @type {View.ScanState | null} */ (null),
  /** The error message of a scan that failed. */
  failure: "",
  /** A key that changes whenever the tree does. It is empty while there is no tree. */
  revision: "",
  /** The marks whose path is in the tree, by path. */
  marks: /** @type {Map<string, Mark>} */ (new Map()),
  /** The marks on series of logs, by the path of each of their files. */
  covered: /** @type {Map<string, Mark>} */ (new Map()),
  /** The keeps under the root whose path has gone. */
  missing: /** @type {Mark[]} */ ([]),
  totals: /** @type {Record<Verdict, number>} */ ({ safe: 0, review: 0, keep: 0 }),
  chart: "treemap",
  colouring: "type",
  /** Which scan growth is measured from: a `since` of the `growth` tool, or "@" and a saved scan's date. */
  since: "",
  /** Which list is beside the chart: "outline", "largest" or "changes". */
  list: "outline",
  search: "",
  /** The file type that is listed while `search` is its name. */
  searchedType: /** @type {{name: string, extension: string} | null} */ (null),
  /** The paths that the search lists, while there is one. */
  found: /** @type {Set<string> | null} */ (null),
  /** The path of the row under the pointer. */
  pointedAt: /** @type {string | null} */ (null),
});

/** Returns the path of the folder that fills the map. */
export function zoomPath() {
  return state.zoom ?? map.scan?.path ?? "/";
}

/**
 * Formats a path for display. The home folder becomes "~" only in a scan of this machine.
 * @param {string} path
 */
export function shownPath(path) {
  return legible(map.scan?.local ? abbreviated(path, state.home) : path);
}
