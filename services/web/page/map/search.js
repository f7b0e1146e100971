/** The search field, and its results, which take the outline's place. */

import { element } from "../shell/dom.js";
import { counted, formatMeasured } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, exactly } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { state, update, watch } from "../shell/state.js";
import { afterChart } from "./loadorder.js";
import { map, updateMap, watchMap } from "./model.js";
import { reveal, zoomTo } from "./navigation.js";
import { flatListLines, RowList } from "./rows.js";

const NOTHING = { rows: [], count: 0, bytes: 0, lower_bound: false };

const list = new RowList("Search results", openResult);
const heading = element("h2", { class: "clipped", role: "status" });
export const results = element("section", { id: "results" }, element("header", {}, heading), list.node);

export const searchInput = element("input", {
  type: "search",
  placeholder: "Search",
  "aria-label": "Search",
  spellcheck: "false",
  oninput: () => {
    update({ panel: "map" });
    updateMap({ search: searchInput.value, typeSearch: "" });
  },
  onkeydown: (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "ArrowDown" || event.key === "Enter") {
      event.preventDefault();
      list.enter();
    }
  },
});
const hint =
  "Find folders and files in the zoomed folder: part of a name, or a glob like *.iso (/)";
export const searchField = element(
  "label",
  { class: "field", "data-hint": hint },
  icon("search"),
  searchInput,
);

/**
 * Zooms into a found folder, or shows a found file among its siblings.
 * @param {View.PathRow} row
 */
function openResult({ kind, path }) {
  if (kind === "folder") {
    update({ selection: path });
    updateMap({ search: "" });
    zoomTo(path);
  } else {
    reveal(path);
  }
}

let listedFor = "";
const refresh = refresher(afterChart(load));

async function load() {
  const text = map.search.trim();
  if (!text || !map.revision) {
    list.show([], 0);
    updateMap({ found: null });
    return;
  }
  const wanted = { text, path: exactly(state.zoom), only_files: map.search === map.typeSearch };
  /** @type {View.Matches & {refusal?: string}} */
  const found = await ask("search", wanted).catch((error) => ({ ...NOTHING, refusal: error.message }));
  const { rows, count, bytes, refusal } = found;
  const total = formatMeasured(found, "at least");
  heading.textContent = count ? `${counted(count, "match", "matches")}, ${total}` : "No matches";
  list.show(refusal ? [{ text: refusal, level: 0 }] : flatListLines({ rows, count }), bytes);
  if (text !== listedFor) {
    listedFor = text;
    list.node.scrollTop = 0;
  }
  updateMap({ found: new Set(rows.map(({ path }) => path)) });
}

watch(["zoom"], refresh);
watchMap(["search", "typeSearch", "revision"], refresh);
watchMap(["search"], () => {
  searchInput.value = map.search;
});
