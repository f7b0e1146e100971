/** Builds, classifies and describes the tiles that both charts draw. */

import { element } from "../shell/dom.js";
import { counted, formatAge, formatCount, formatMeasured, formatShare, legible } from "../shell/format.js";
import { join, nameOf, parentOf } from "../shell/paths.js";
import { chosenColouring, FAMILIES } from "./colourings.js";
import { badge, effectiveMark, explainMark } from "./marks.js";
import { shownPath } from "./model.js";

/** @import { Tile } from "./model.js" */

/**
 * Gives each tile of a reply its path and its parent.
 * @param {View.Tile} sent
 * @param {string} path for an aggregate, the path of its folder
 * @param {Tile} [parent]
 */
export function assignPaths(sent, path, parent) {
  const tile = /** @type {Tile} */ (sent);
  tile.path = path;
  tile.parent = parent;
  for (const child of sent.children ?? []) {
    assignPaths(child, child.name ? join(path, child.name) : path, tile);
  }
  return tile;
}

/**
 * Tells whether a tile stands for several entries that are too small to draw singly.
 * @param {Tile} tile
 */
export function isAggregate({ kind }) {
  return kind !== "folder" && kind !== "file";
}

/**
 * Merges sibling tiles into one aggregate tile.
 * @param {Tile[]} tiles
 * @param {Tile} parent
 * @returns {Tile}
 */
export function aggregateOf(tiles, parent) {
  const times = tiles.map(({ written }) => written);
  /** @type {Record<string, number>} */
  const weights = {};
  for (const { type, bytes } of tiles) {
    weights[type] = (weights[type] ?? 0) + bytes;
  }
  return {
    kind: "items",
    name: "",
    path: parent.path,
    parent,
    parts: tiles,
    lower_bound: tiles.some((tile) => tile.lower_bound),
    type: Object.keys(weights).reduce((most, type) => (weights[type] > weights[most] ? type : most)),
    count: tiles.reduce((sum, { count = 1 }) => sum + count, 0),
    bytes: tiles.reduce((sum, { bytes }) => sum + bytes, 0),
    written: times.includes(0) ? 0 : Math.max(...times),
  };
}

/** @param {Tile} tile */
export function labelOf({ kind, path, count = 0 }) {
  if (kind === "files") {
    return count ? counted(count, "file") : "the folder itself";
  }
  if (kind === "items") {
    return `${formatCount(count)} more`;
  }
  return kind === "folders" ? counted(count, "folder") : legible(nameOf(path));
}

/** @param {number} written */
export function lastWritten(written) {
  return written ? `written ${formatAge(written)} ago` : "age unknown";
}

/**
 * Builds the lines of a tile's tooltip.
 * @param {Tile} tile
 * @param {Tile} top
 */
export function tooltipLines(tile, top) {
  const mark = effectiveMark(tile.path);
  const family = FAMILIES[tile.type].label;
  const facts = [
    tile.files && counted(tile.files, "file"),
    tile.kind === "file" ? family : `mostly ${family.toLowerCase()}`,
    lastWritten(tile.written),
  ];
  const place = isAggregate(tile) ? tile.path : parentOf(tile.path);
  const size = `${formatMeasured(tile)} · ${formatShare(tile.bytes, top.bytes)}`;
  const detail = chosenColouring().detail?.(tile);
  return [
    element(
      "p",
      { class: "headline" },
      element("b", {}, labelOf(tile)),
      element("b", { class: "figure" }, size),
    ),
    element("p", { class: "muted" }, shownPath(place)),
    element("p", {}, facts.filter(Boolean).join(" · ")),
    detail ? element("p", {}, detail) : null,
    mark && element("p", { class: "verdict" }, badge(mark.verdict), explainMark(mark, tile.path)),
  ];
}
