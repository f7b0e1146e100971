/** The search field, and its results, which take the outline's place. */

import { button, element } from "../shell/dom.js";
import { counted, formatMeasured, legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, exactly } from "../shell/link.js";
import { nameOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, update, watch } from "../shell/state.js";
import { afterChart } from "./loadorder.js";
import { map, updateMap, watchMap } from "./model.js";
import { reveal, zoomTo } from "./navigation.js";
import { flatListLines, NO_MATCHES, RowList } from "./rows.js";

const list = new RowList("Search results", openResult);
const heading = element("h2", { class: "clipped", role: "status" });
const everywhere = button(
  "Search all",
  "Zoom out to the root, and search the whole scan.",
  () => zoomTo("/"),
  {
    class: "quiet",
  },
);
const header = element("header", {}, heading, everywhere);
export const results = element("section", { id: "results" }, header, list.node);

export const searchInput = element("input", {
  type: "search",
  placeholder: "Search",
  "aria-label": "Search",
  spellcheck: "false",
  oninput: () => {
    update({ panel: "map" });
    updateMap({ search: searchInput.value, searchedType: null });
  },
  onkeydown: (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "ArrowDown" || event.key === "Enter") {
      event.preventDefault();
      list.enter();
    }
  },
});
const hint = "Find folders and files in the zoomed folder: part of a name, or a glob like *.iso (/)";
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
  const extension = map.search === map.searchedType?.name ? map.searchedType.extension : null;
  const wanted = { text, path: exactly(state.zoom), extension };
  /** @type {View.Matches & {refusal?: string}} */
  const found = await ask("search", wanted).catch((error) => ({ ...NO_MATCHES, refusal: error.message }));
  const { rows, count, bytes, refusal } = found;
  const total = formatMeasured(found, "at least");
  heading.textContent = count ? `${counted(count, "match", "matches")}, ${total}` : "No matches";
  heading.textContent += state.zoom ? ` in ${legible(nameOf(state.zoom))}` : "";
  everywhere.hidden = !state.zoom;
  list.show(refusal ? [{ text: refusal, level: 0 }] : flatListLines(found), bytes);
  if (text !== listedFor) {
    listedFor = text;
    list.node.scrollTop = 0;
  }
  updateMap({ found: new Set(rows.map(({ path }) => path)) });
}

watch(["zoom"], refresh);
watchMap(["search", "searchedType", "revision"], refresh);
watchMap(["search"], () => {
  searchInput.value = map.search;
});
