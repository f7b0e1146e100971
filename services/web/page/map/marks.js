/** Keeps the tree's marks up to date, and defines how verdicts are shown. */

import { element } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { ask, onAnyRoot } from "../shell/link.js";
import { parentOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { map, updateMap, watchMap } from "./model.js";

/** @import { Mark, Verdict } from "./model.js" */

/** @type {Record<Verdict, {label: string, meaning: string, colour: import("./palette.js").Colour}>} */
export const VERDICTS = {
  safe: { label: "Safe", meaning: "safe to remove", colour: [0.66, 0.18, 150] },
  review: { label: "Review", meaning: "worth a look before deciding", colour: [0.69, 0.2, 47] },
  keep: { label: "Keep", meaning: "not to be removed", colour: [0.5, 0.04, 257] },
};

export const VERDICT_NAMES = /** @type {Verdict[]} */ (Object.keys(VERDICTS));

/**
 * Returns a path's own mark, or else its nearest ancestor's. The daemon leaves out marks that a Keep
 * overrules.
 * @param {string} path
 * @returns {Mark | undefined}
 */
export function effectiveMark(path) {
  const own = map.marks.get(path) ?? map.covered.get(path);
  return own || !map.marks.size || path === "/" ? own : effectiveMark(parentOf(path));
}

/**
 * Builds a verdict's icon, faded if the mark is on an ancestor.
 * @param {Verdict} verdict
 */
export function badge(verdict, inherited = false) {
  const attributes = { class: `badge ${verdict}${inherited ? " inherited" : ""}`, role: "img" };
  return element("span", { ...attributes, "aria-label": VERDICTS[verdict].label }, icon(verdict));
}

/**
 * Returns a sentence that gives a path's verdict, its reason and its author.
 * @param {Mark} mark
 * @param {string} path
 */
export function explainMark(mark, path) {
  return mark.path === path ? mark.explanation : mark.inherited_explanation;
}

/**
 * Returns the marks that Clear all drops: all but the user's Keeps and those of other roots.
 * @param {Iterable<Mark>} marks
 */
export function droppableMarks(marks) {
  return [...marks].filter((mark) => !mark.lasting);
}

const refresh = refresher(async () => {
  const none = { marks: [], missing: [], totals: { safe: 0, review: 0, keep: 0 } };
  const { marks, missing, totals } = map.revision ? await ask("marks") : none;
  if (marks.length || map.marks.size) {
    const covered = new Map(marks.flatMap((mark) => mark.covers.map((path) => [path, mark])));
    updateMap({ marks: new Map(marks.map((mark) => [mark.path, mark])), covered, totals });
  }
  if (missing.length || map.missing.length) {
    updateMap({ missing: missing.filter((mark) => mark.verdict === "keep") });
  }
});

// A Keep shows under every root.
onAnyRoot("marks-changed", refresh);
watchMap(["revision"], refresh);
