/** The list of folders and files behind the outline, the largest files and the search results. */

import { button, element, ignoreRepeatedClicks, refill } from "../shell/dom.js";
import {
  formatAge,
  formatCount,
  formatMeasured,
  formatSignedSize,
  formatSize,
  legible,
} from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { namesBelow, parentOf } from "../shell/paths.js";
import { unlessPressed } from "../shell/press.js";
import { state, watch } from "../shell/state.js";
import { badge, effectiveMark, explainMark } from "./marks.js";
import { shownPath, updateMap, watchMap, zoomPath } from "./model.js";
import { select } from "./navigation.js";

/** @import { Row } from "./model.js" */

/**
 * @typedef {{row: Row, level: number, expanded?: boolean, where?: string, reason?: string, selects?: string}} Item
 * With `selects`, the row's bytes are a change, and choosing it selects that path, since its own may have gone.
 * @typedef {{text: string, level: number, bytes?: number, onClick?: () => void, key?: string}} Note
 * @typedef {Item | Note} Line
 */

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15, End: Infinity, Home: -Infinity };

/** @type {View.Matches} */
export const NO_MATCHES = { rows: [], count: 0, bytes: 0, lower_bound: false, notes: [] };

/** A list of rows that follows the selection and the marks, and can be navigated by keyboard. */
export class RowList {
  /** @type {Line[]} */
  #lines = [];
  /** The lines that are to be drawn, with the bytes of a full bar. */
  #latest = { lines: this.#lines, whole: 0 };
  #activate;
  #expand;
  /** @type {string | null} */
  #scrolledTo = null;
  /** The path of the row that was chosen last, which tells apart rows that select the same folder. */
  #chosen = "";

  /**
   * @param {string} label
   * @param {(row: Row, selects: string) => void} activate on Enter, or a double click
   * @param {(item: Item, open: boolean) => void} [expand]
   */
  constructor(label, activate, expand) {
    this.#activate = activate;
    this.#expand = expand;
    this.node = element("div", { class: "rows", role: "tree", tabindex: 0, "aria-label": label });
    this.node.addEventListener("keydown", (event) => this.#handleKey(event));
    this.node.addEventListener("pointerout", () => updateMap({ pointedAt: null }));
    watch(["selection"], () => this.#showSelection());
    watchMap(["marks"], () => this.#render());
  }

  /**
   * Replaces the list's lines.
   * @param {Line[]} lines
   * @param {number} whole the bytes of a full bar
   */
  show(lines, whole) {
    this.#latest = { lines, whole };
    this.#render();
  }

  /** Takes the focus, and selects the first row unless another is selected, so that Enter has one to open. */
  enter() {
    const first = this.#lines.find((line) => "row" in line);
    if (first && !this.#selected()) {
      this.#choose(first);
    }
    this.node.focus();
  }

  /** @param {Item} item */
  #choose(item) {
    this.#chosen = item.row.path;
    select(targetOf(item));
    this.#showSelection();
  }

  #selected() {
    const items = this.#lines
      .filter((line) => "row" in line)
      .filter((item) => targetOf(item) === state.selection);
    return items.find(({ row }) => row.path === this.#chosen) ?? items.at(0);
  }

  #render() {
    unlessPressed(this.node, () => {
      this.#lines = this.#latest.lines;
      refill(this.node, ...this.#lines.map((line) => ("row" in line ? this.#item(line) : this.#note(line))));
      this.#showSelection();
    });
  }

  /** @param {Item} item */
  #item(item) {
    const { row, level, expanded, where, reason } = item;
    const mark = effectiveMark(row.path);
    const hint = [shownPath(row.path), row.remark, mark && explainMark(mark, row.path)];
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      if (/** @type {Element} */ (event.target).closest(".twisty") && expanded !== undefined) {
        this.#expand?.(item, !expanded);
      } else if (event.detail === 2) {
        ignoreRepeatedClicks();
        this.#activate(row, targetOf(item)); // Not dblclick, which is lost if the first click replaces the row.
      } else {
        this.#choose(item);
      }
    };
    const name = element(
      "span",
      { class: "name", "data-hint": hint.filter(Boolean).join("\n") },
      this.#expand && element("span", { class: "twisty" }, expanded !== undefined && icon("chevron")),
      mark ? badge(mark.verdict, mark.path !== row.path) : icon(row.kind === "folder" ? "folder" : "file"),
      element("span", { class: "clipped label" }, legible(row.name)),
      row.remark && element("span", { class: "clipped muted aside" }, row.remark),
    );
    const place = { "aria-level": level + 1, "aria-expanded": expanded, style: { "--level": level } };
    const onpointerover = () => updateMap({ pointedAt: row.path });
    return element(
      "div",
      { class: "row", role: "treeitem", ...place, onclick, onpointerover },
      name,
      bar(Math.abs(row.bytes) / this.#latest.whole, mark && `var(--${mark.verdict})`),
      ...(item.selects
        ? [element("span", { class: "figure" }, formatSignedSize(row.bytes))]
        : figuresOf(row)),
      where && element("span", { class: "where clipped muted" }, legible(where)),
      reason && element("span", { class: "reason muted" }, reason),
    );
  }

  /** @param {Note} note */
  #note({ text, level, bytes, onClick, key }) {
    const words = element("span", { class: "name" }, text);
    const size = bytes !== undefined && element("span", { class: "figure" }, formatSize(bytes));
    const attributes = { class: "row remark", style: { "--level": level } };
    return onClick
      ? button([words, size], "List more. Changes nothing.", onClick, { ...attributes, "data-key": key })
      : element("div", attributes, words, size);
  }

  #showSelection() {
    this.node.removeAttribute("aria-activedescendant");
    const selected = this.#selected();
    for (const [at, line] of this.#lines.entries()) {
      const node = this.node.children[at];
      const isSelected = line === selected;
      node.ariaSelected = "row" in line ? String(isSelected) : null;
      node.id = isSelected ? `${this.node.ariaLabel}-${at}`.replaceAll(" ", "-") : "";
      if (isSelected) {
        this.node.setAttribute("aria-activedescendant", node.id);
      }
      // Once only: a list that refreshes during a scan must not pull the reader back.
      if (isSelected && this.#scrolledTo !== selected.row.path) {
        this.#scrolledTo = selected.row.path;
        node.scrollIntoView({ block: "nearest" });
      }
    }
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const items = this.#lines.filter((line) => "row" in line);
    const item = this.#selected();
    const at = item ? items.indexOf(item) : -1;
    if (event.target !== this.node || event.altKey || !items.length) {
      return;
    }
    if (event.key in STEPS) {
      this.#choose(items[Math.max(0, Math.min(items.length - 1, at + STEPS[event.key]))]);
    } else if (item && event.key === "Enter") {
      this.#activate(item.row, targetOf(item));
    } else if (
      item &&
      item.expanded === (event.key === "ArrowLeft") &&
      /^Arrow(Left|Right)$/.test(event.key)
    ) {
      this.#expand?.(item, !item.expanded);
    } else if (item && event.key === "ArrowLeft") {
      this.#choose(items.slice(0, at).findLast(({ level }) => level < item.level) ?? item);
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** @param {Item} item */
function targetOf({ row, selects }) {
  return selects ?? row.path;
}

/** @param {Row} row */
function figuresOf(row) {
  const { files, written, lower_bound: isLowerBound } = row;
  const count = files === undefined ? "" : isLowerBound && !files ? "?" : formatCount(files);
  return [
    element("span", { class: `figure${isLowerBound ? " at-least" : ""}` }, formatMeasured(row)),
    element("span", { class: "figure muted files" }, count),
    element("span", { class: "figure muted" }, written ? formatAge(written) : "?"),
  ];
}

/**
 * Returns lines for the largest of `count` entries below the zoomed folder, each with its parent's path.
 * @param {View.Matches} found
 */
export function flatListLines({ rows, count, notes }) {
  /** @param {Row} row */
  const whereIs = ({ path }) => namesBelow(zoomPath(), parentOf(path)).join("/");
  /** @type {Line[]} */
  const lines = rows.map((row) => ({ row, level: 0, where: whereIs(row) }));
  if (count > rows.length) {
    lines.push({ text: `The largest ${formatCount(rows.length)} of ${formatCount(count)}.`, level: 0 });
  }
  return [...lines, ...notes.map((text) => ({ text, level: 0 }))];
}

/**
 * Builds a horizontal bar that is filled to a share between 0 and 1.
 * @param {number} share
 * @param {string} [colour]
 */
export function bar(share, colour = "var(--accent)") {
  return element("span", {
    class: "bar",
    style: { "--share": `${100 * (share || 0)}%`, "--colour": colour },
  });
}
