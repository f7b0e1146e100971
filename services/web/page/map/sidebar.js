/** Beside the chart: the outline, the largest files, growth or search results; then verdicts and types. */

import { button, element, part } from "../shell/dom.js";
import { changeList } from "./changes.js";
import { fileTypes } from "./filetypes.js";
import { largest } from "./largest.js";
import { verdictLegend } from "./legend.js";
import { map, updateMap, watchMap } from "./model.js";
import { markedOnly, outline } from "./outline.js";
import { results } from "./search.js";

const choices = element(
  "div",
  { class: "segments" },
  listButton("outline", "Outline", "List the zoomed folder as a tree."),
  listButton("largest", "Largest files", "List the largest files in the zoomed folder, at any depth."),
  listButton("changes", "Growth", "List what grew, shrank, came and went since an earlier scan."),
);
const lists = element(
  "section",
  {},
  element("header", {}, choices, markedOnly),
  outline,
  largest,
  changeList,
);

export const sidebar = element("aside", {}, lists, results, verdictLegend, fileTypes);

/**
 * @param {string} list
 * @param {string} label
 * @param {string} hint
 */
function listButton(list, label, hint) {
  const choice = button(label, hint, () => updateMap({ list }));
  watchMap(["list"], () => {
    choice.ariaPressed = String(map.list === list);
  });
  return choice;
}

watchMap(["search", "list", "marks"], () => {
  const wasInResults = results.contains(document.activeElement);
  results.hidden = !map.search.trim();
  lists.hidden = !results.hidden;
  outline.hidden = map.list !== "outline";
  largest.hidden = map.list !== "largest";
  changeList.hidden = map.list !== "changes";
  markedOnly.hidden = map.list !== "outline" || !map.marks.size;
  if (wasInResults && results.hidden) {
    part(`#${map.list} [role=tree]`).focus();
  }
});
