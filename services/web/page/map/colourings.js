/**
 * The ways to colour tiles: by type, age or growth. None uses green, orange or slate, which mean verdicts.
 */

import { element } from "../shell/dom.js";
import { DAY, MONTH, secondsSince, YEAR } from "../shell/format.js";
import { GROWTH } from "./growth.js";
import { map, updateMap, watchMap } from "./model.js";

/** @import { Tile } from "./model.js" */
/** @typedef {{label: string, colour: import("./palette.js").Colour}} Swatch */

/**
 * @typedef {object} Colouring
 * @property {string} id
 * @property {string} label
 * @property {Swatch[]} swatches the legend
 * @property {(tile: Tile) => Swatch} swatchOf
 * @property {(top: Tile, tiles: number) => Promise<void>} [load] fetches what `swatchOf` needs, before each new chart
 * @property {(tile: Tile) => string} [detail] a line for the tile's tooltip
 * @property {(folder: Tile, child: Tile) => boolean} [tellsApart] whether the child may not stand for its folder
 * @property {HTMLElement} [caption] comes before the swatches
 */

/** @type {Record<string, Swatch>} */
export const FAMILIES = {
  video: { label: "Video", colour: [0.76, 0.13, 355] },
  image: { label: "Images", colour: [0.78, 0.12, 318] },
  audio: { label: "Audio", colour: [0.68, 0.15, 335] },
  document: { label: "Documents", colour: [0.89, 0.11, 98] },
  archive: { label: "Archives", colour: [0.73, 0.13, 293] },
  code: { label: "Code", colour: [0.8, 0.1, 238] },
  program: { label: "Programs", colour: [0.72, 0.13, 264] },
  data: { label: "Data", colour: [0.84, 0.09, 203] },
  other: { label: "Other", colour: [0.85, 0.016, 80] },
};

/** @type {(Swatch & {under: number})[]} */
const AGES = [
  { label: "This week", under: 7 * DAY, colour: [0.91, 0.13, 100] },
  { label: "This month", under: MONTH, colour: [0.84, 0.09, 5] },
  { label: "6 months", under: 6 * MONTH, colour: [0.76, 0.14, 340] },
  { label: "1 year", under: YEAR, colour: [0.7, 0.15, 308] },
  { label: "3 years", under: 3 * YEAR, colour: [0.62, 0.16, 283] },
  { label: "Older", under: Infinity, colour: [0.53, 0.18, 268] },
];

/** @type {Swatch} */
const UNKNOWN = { label: "Unknown", colour: FAMILIES.other.colour };

/** @type {Colouring[]} */
export const COLOURINGS = [
  {
    id: "type",
    label: "Colour by type",
    swatches: Object.values(FAMILIES),
    swatchOf: (tile) => FAMILIES[tile.type],
  },
  {
    id: "age",
    label: "Colour by age",
    swatches: [...AGES, UNKNOWN],
    swatchOf: ({ written }) => AGES.find(({ under }) => written && secondsSince(written) < under) ?? UNKNOWN,
  },
  GROWTH,
];

export function chosenColouring() {
  return COLOURINGS.find(({ id }) => id === map.colouring) ?? COLOURINGS[0];
}

/**
 * Builds the control that chooses among colourings.
 * @param {Colouring[]} offered
 */
export function colouringChooser(offered) {
  const chooser = element(
    "select",
    {
      "aria-label": "Colours",
      "data-hint": "Choose what the colours mean. Verdicts are painted over any of them.",
      onchange: () => updateMap({ colouring: chooser.value }),
    },
    ...offered.map(({ id, label }) => element("option", { value: id }, label)),
  );
  watchMap(["colouring"], () => {
    chooser.value = chosenColouring().id;
  });
  return chooser;
}
