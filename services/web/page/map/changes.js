/** The list of what grew, shrank, came and went in the zoomed folder since an earlier scan. */

import { element } from "../shell/dom.js";
import { ask, exactly } from "../shell/link.js";
import { nameOf, namesBelow, parentOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { BaselineChooser, chosenBaseline } from "./growth.js";
import { afterChart } from "./loadorder.js";
import { map, watchMap, zoomPath } from "./model.js";
import { reveal, zoomTo } from "./navigation.js";
import { RowList } from "./rows.js";

const MOST_PLACES = 60;

const baseline = new BaselineChooser();
const list = new RowList("Growth", (row, path) =>
  (row.kind === "folder" || path !== row.path ? zoomTo : reveal)(path),
);
export const changeList = element(
  "div",
  { id: "changes" },
  element("header", {}, ...baseline.parts),
  list.node,
);

const refresh = refresher(afterChart(load));

async function load() {
  if (map.list !== "changes" || !map.revision) {
    list.show([], 0);
    return;
  }
  const wanted = { path: exactly(state.zoom), places: MOST_PLACES, ...chosenBaseline() };
  // A zoomed folder that has gone is not an error: the chart zooms out of it.
  const growth = await ask("growth", wanted).catch((error) => (state.zoom ? null : Promise.reject(error)));
  if (growth) {
    const places = growth.places ?? [];
    baseline.show(growth);
    list.show(places.map(lineOf), Math.max(0, ...places.map(({ bytes }) => Math.abs(bytes))));
  }
}

/**
 * @param {View.ChangedPlace} place
 * @returns {import("./rows.js").Line}
 */
function lineOf({ kind, path, bytes, change, detail, nearest }) {
  const folder = namesBelow(zoomPath(), parentOf(path)).join("/");
  const where = [change, folder && `in ${folder}`, detail].filter(Boolean).join(" · ");
  return { row: { kind, path, name: nameOf(path), bytes, written: 0 }, level: 0, where, selects: nearest };
}

watch(["zoom"], refresh);
watchMap(["list", "revision", "since"], refresh);
