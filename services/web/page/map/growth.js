/** Colours each tile by how it has changed since an earlier scan. */

import { element, fill } from "../shell/dom.js";
import { formatSignedSize, formatSize, formatTime } from "../shell/format.js";
import { ask, exactly } from "../shell/link.js";
import { map, updateMap } from "./model.js";

/** @import { Colouring, Swatch } from "./colourings.js" */
/** @import { Tile } from "./model.js" */

/** @type {Record<string, Swatch>} */
const SWATCHES = {
  new: { label: "New", colour: [0.88, 0.17, 98] },
  doubled: { label: "Doubled", colour: [0.58, 0.21, 2] },
  grown: { label: "Up 10% or more", colour: [0.72, 0.16, 358] },
  slightlyGrown: { label: "Up", colour: [0.85, 0.08, 356] },
  same: { label: "Same", colour: [0.89, 0.008, 70] },
  slightlyShrunk: { label: "Down", colour: [0.84, 0.07, 245] },
  shrunk: { label: "Down 10% or more", colour: [0.66, 0.15, 255] },
  unknown: { label: "Unknown", colour: [0.72, 0.03, 70] },
};

/** The choices for the `growth` tool's `since`, and the oldest of the saved scans. */
const PERIODS = [
  ["", "Since the scan before"],
  ["1d", "Since a day ago"],
  ["7d", "Since a week ago"],
  ["30d", "Since a month ago"],
  ["oldest", "Since the oldest scan"],
];

/** A menu of the earlier scans to compare with, and the summary of the comparison. */
export class BaselineChooser {
  #savedScans = element("optgroup", { label: "Saved scans" });
  #periods = element(
    "select",
    {
      "aria-label": "Compare with",
      "data-hint": "Choose the earlier scan to compare with.",
      onchange: () => this.#choose(),
    },
    ...PERIODS.map(([value, label]) => element("option", { value }, label)),
    this.#savedScans,
  );
  #summary = element("span", { role: "status" });
  #dates = "";
  /** @type {HTMLElement[]} */
  parts = [this.#periods, this.#summary];

  /**
   * Describes a comparison. If the chosen scan is not on offer, as under another root, the default is used.
   * @param {View.Growth} growth
   */
  show(growth) {
    const { scans } = growth;
    // A live map is redrawn often, which must not shut the menu.
    if (this.#dates !== scans.join()) {
      this.#dates = scans.join();
      const choices = scans.map((date) =>
        element("option", { value: `@${date}` }, `Since ${formatTime(date)}`),
      );
      fill(this.#savedScans, ...choices);
    }
    this.#savedScans.hidden = !scans.length;
    this.#periods.value = map.since;
    if (this.#periods.selectedIndex < 0) {
      updateMap({ since: "" });
    }
    fill(this.#summary, [headline(growth), ...growth.troubles].join(" "));
  }

  #choose() {
    updateMap({ since: this.#periods.value });
  }
}

/** Returns the arguments of the `growth` request that name the chosen scan. */
export function chosenBaseline() {
  const { since } = map;
  return since.startsWith("@") ? { scan: Number(since.slice(1)) } : { since };
}

const baseline = new BaselineChooser();

/**
 * The changes by `keyOf`. It is undefined while there is no earlier scan to compare with.
 * @type {Map<string, View.Change> | undefined}
 */
let changes;

/** @type {Colouring} */
export const GROWTH = {
  id: "growth",
  label: "Colour by growth",
  swatches: Object.values(SWATCHES),
  caption: element("span", { id: "growth" }, ...baseline.parts),
  load,
  swatchOf,
  detail,
  tellsApart: (folder, child) => growthOf(folder) !== growthOf(child),
};

/**
 * @param {Tile} top
 * @param {number} tiles
 */
async function load(top, tiles) {
  const growth = await ask("growth", { path: exactly(top.path), tiles, ...chosenBaseline() });
  changes = growth.from ? new Map(growth.changed.map((change) => [keyOf(change), change])) : undefined;
  baseline.show(growth);
}

/** @param {View.Growth} growth */
function headline({ from, to, net }) {
  if (from) {
    return `${formatSignedSize(net ?? 0)} here, from ${formatTime(from)} to ${formatTime(to)}.`;
  }
  return map.scan?.status === "done"
    ? "No earlier scan to compare with. Rescan later to see what has changed."
    : "There is no whole scan to compare yet.";
}

/** @param {Tile} tile */
function growthOf(tile) {
  const { bytes, was } = changeOf(tile);
  return was === null ? null : bytes - was;
}

/** @param {Tile} tile */
function swatchOf(tile) {
  const { bytes, was } = changeOf(tile);
  if (was === null) {
    return SWATCHES.unknown;
  }
  if (bytes === was) {
    return SWATCHES.same;
  }
  if (bytes < was) {
    return bytes * 10 <= was * 9 ? SWATCHES.shrunk : SWATCHES.slightlyShrunk;
  }
  if (bytes >= was * 2) {
    return was ? SWATCHES.doubled : SWATCHES.new;
  }
  return bytes * 10 >= was * 11 ? SWATCHES.grown : SWATCHES.slightlyGrown;
}

/** @param {Tile} tile */
function detail(tile) {
  const { bytes, was, shared } = changeOf(tile);
  const subject = shared ? "All the smaller files here: " : "";
  if (was === null) {
    return changes ? "Growth unknown: only one of the two scans looked here" : "";
  }
  if (bytes === was) {
    return subject ? `${subject}same size as before` : "Same size as before";
  }
  const origin = tile.kind === "file" && !shared ? "new, or under 1 MiB before" : "new";
  return `${subject}${formatSignedSize(bytes - was)}, ${was ? `from ${formatSize(was)}` : origin}`;
}

/**
 * Returns a tile's size now and before. With `shared`, they are those of all its folder's smaller files.
 * @param {Tile} tile
 * @returns {{bytes: number, was: number | null, shared?: boolean}}
 */
function changeOf(tile) {
  const { bytes, parts, parent } = tile;
  if (!changes) {
    return { bytes, was: null };
  }
  if (parts) {
    return mergedChange(tile, parts);
  }
  const isSeries = tile.kind === "file" && tile.count && parent;
  const change = changes.get(keyOf(isSeries ? { kind: "files", path: parent.path } : tile));
  if (change?.kind !== "files" || change.was === null) {
    return change ?? { bytes, was: bytes };
  }
  return change.types
    ? { bytes, was: Math.max(0, bytes - heapGrowth(tile, change.bytes - change.was, change.types)) }
    : { ...change, shared: true };
}

/**
 * Returns the growth of one heap of files. A folder's largest also holds each family that has no heap.
 * @param {Tile} heap
 * @param {number} total the growth of all the folder's smaller files
 * @param {View.TypeChange[]} types
 */
function heapGrowth(heap, total, types) {
  const heaps = heap.parent?.children?.filter(({ kind }) => kind === "files") ?? [];
  /** @param {View.TypeChange[]} some */
  const sum = (some) => some.reduce((growth, { bytes, was }) => growth + bytes - was, 0);
  if (heap !== heaps[0]) {
    return sum(types.filter(({ type }) => type === heap.type));
  }
  const others = heaps.slice(1).map(({ type }) => type);
  return total - sum(types.filter(({ type, bytes }) => !bytes || others.includes(type)));
}

/**
 * Adds up the changes of the slivers that a sunburst draws as one.
 * @param {Tile} merged
 * @param {Tile[]} parts
 */
function mergedChange({ bytes }, parts) {
  const each = parts.map(changeOf);
  const counted = [
    ...each.filter(({ shared }) => !shared),
    ...each.filter(({ shared }) => shared).slice(0, 1),
  ];
  const growth = counted.reduce((sum, part) => sum + part.bytes - (part.was ?? Number.NaN), 0);
  return { bytes, was: Number.isNaN(growth) ? null : Math.max(0, bytes - growth) };
}

/** @param {{kind: string, path: string}} place */
function keyOf({ kind, path }) {
  return `${kind} ${path}`;
}
