/** Draws the lines of a confirmation or a report, which the daemon has worded. */

import { element } from "../shell/dom.js";
import { legible } from "../shell/format.js";

/** @param {View.Line} line */
export function lineItem({ shown, label, remarks, stays }) {
  return element(
    "li",
    {},
    element(
      "div",
      {},
      shown,
      ...remarks.map((remark) => element("div", { class: "muted" }, legible(remark))),
    ),
    element("span", { class: stays ? "changed" : "figure" }, label),
  );
}

/** @param {string[]} notes */
export function paragraphs(notes) {
  return notes.map((note) => element("p", {}, note));
}

/**
 * Builds a list that scrolls, so it can take the focus.
 * @param {string} label
 * @param {HTMLElement[]} items
 */
export function nameList(label, items) {
  return element("ul", { class: "names", tabindex: 0, "aria-label": label }, ...items);
}
