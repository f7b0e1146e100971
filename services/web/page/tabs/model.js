/** The state of the Tabs panel: the open tabs in sections, and the user's grouping, filter and selection. */

import { ask, Disconnected, on } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { createStore, state, watch } from "../shell/state.js";

/** @typedef {"safe" | "review" | "keep"} Verdict */
/** @typedef {View.TabBoard["by"]} Arrangement */

export const PANEL = "tabs";
export const SECTIONS_AT_A_TIME = 60;

export const {
  values: view,
  update: updateView,
  watch: watchView,
} = createStore({
  by: /** @type {Arrangement} */ (sessionStorage.getItem("tabs-by") ?? "domain"),
  query: sessionStorage.getItem("tabs-query") ?? "",
  limit: SECTIONS_AT_A_TIME,
  expanded: /** @type {string[]} */ ([]),
  board: /** @type {View.TabBoard | null} */ (null),
  /** Why there is no board. */
  failure: "",
  selected: /** @type {Set<number>} */ (new Set()),
  /** How far the clipping of the selected tabs has got, and then what came of it. */
  progress: "",
  clipped: /** @type {View.TabsClipped | null} */ (null),
});

/** Returns the selected tabs that are still on the board. */
export function selectedIds() {
  return view.board?.sections.flatMap(({ ids }) => ids.filter((id) => view.selected.has(id))) ?? [];
}

/**
 * Adds tabs to the selection, or takes them out.
 * @param {number[]} ids
 * @param {boolean} isSelected
 */
export function select(ids, isSelected) {
  const selected = new Set(view.selected);
  for (const id of ids) {
    selected[isSelected ? "add" : "delete"](id);
  }
  updateView({ selected });
}

/**
 * Runs `load` whenever tabs change, but only while they are in view: each run questions every browser.
 * @param {() => Promise<void>} load
 */
export function whileInView(load) {
  const refresh = refresher(async () => (state.panel === PANEL ? load() : undefined));
  on("tabs-changed", refresh);
  watch(["panel"], refresh);
  return refresh;
}

const refreshBoard = whileInView(async () => {
  const { by, query, limit, expanded } = view;
  try {
    const board = await ask("tab_board", { by, query, limit, expanded });
    // A page that loads in the background changes nothing here, and should not move what is under the pointer.
    if (JSON.stringify(board) !== JSON.stringify(view.board)) {
      updateView({ board, failure: "" });
    }
  } catch (error) {
    if (!(error instanceof Disconnected)) {
      updateView({ board: null, failure: /** @type {Error} */ (error).message });
    }
  }
});

watchView(["by", "query", "limit", "expanded"], refreshBoard);

watchView(["by", "query"], () => {
  sessionStorage.setItem("tabs-by", view.by);
  sessionStorage.setItem("tabs-query", view.query);
});
