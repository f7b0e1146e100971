/** The list below the chart: the selected item, and the verdicts in the zoomed folder with their reasons. */

import { badge, effectiveMark, explainMark, VERDICT_NAMES, VERDICTS } from "../map/marks.js";
import { map, shownPath, updateMap, watchMap, zoomPath } from "../map/model.js";
import { reveal } from "../map/navigation.js";
import { button, element, fill, refill } from "../shell/dom.js";
import { counted, formatMeasured, formatSize, legible } from "../shell/format.js";
import { ask, exactly } from "../shell/link.js";
import { nameOf, namesBelow } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";

/** @import { Mark } from "../map/model.js" */

const MOST_ROWS = 100;

const totals = element("header");
const rows = element("div", { class: "marks" });
export const verdicts = element("section", { id: "reasons", "aria-label": "Verdicts" }, totals, rows);

/** The line about the selection, which gives a keyboard or a touch screen what the tooltip gives a mouse. */
export const selected = element("p", { id: "selected", role: "status" });

function showVerdicts() {
  verdicts.hidden = !map.marks.size;
  const sums = VERDICT_NAMES.map((verdict) => {
    const total = element("b", {}, formatSize(map.totals[verdict]));
    return element("span", {}, badge(verdict), VERDICTS[verdict].label, total);
  });
  fill(totals, ...sums, element("span", { class: "muted" }, "in the whole scan"));

  const governing = effectiveMark(zoomPath());
  const here = [...map.marks.values()]
    .filter((mark) => mark === governing || namesBelow(zoomPath(), mark.path).length)
    .sort((one, other) => other.bytes - one.bytes);
  const rest = here.length - MOST_ROWS;
  refill(
    rows,
    ...here.slice(0, MOST_ROWS).map(rowOf),
    rest > 0 &&
      element("p", { class: "muted" }, `And ${counted(rest, "smaller one")}. Zoom in to list them.`),
    !here.length && element("p", { class: "muted" }, "Nothing in this folder is marked."),
  );
}

/** @param {Mark} mark */
function rowOf(mark) {
  const name = legible(namesBelow(zoomPath(), mark.path).join("/") || nameOf(mark.path));
  const content = [
    badge(mark.verdict),
    element(
      "span",
      {},
      element("b", {}, name),
      " ",
      element("span", { class: "muted" }, explainMark(mark, mark.path)),
    ),
    element("span", { class: "figure" }, formatSize(mark.bytes)),
  ];
  return button(content, "", () => reveal(mark.path), {
    class: "quiet",
    "data-key": mark.path,
    onpointerenter: () => updateMap({ pointedAt: mark.path }),
    onpointerleave: () => updateMap({ pointedAt: null }),
  });
}

const showSelection = refresher(async () => {
  const { selection } = state;
  const row = selection && (await ask("describe", { path: exactly(selection) }).catch(() => null));
  if (!row) {
    const advice = "Click a folder to zoom in. This map only shows: to mark or remove, run elbowroom open.";
    fill(selected, element("span", { class: "muted" }, advice));
    return;
  }
  const mark = effectiveMark(row.path);
  const facts = [formatMeasured(row), mark && explainMark(mark, row.path)].filter(Boolean).join(" · ");
  fill(selected, element("b", {}, shownPath(row.path)), " ", facts);
});

watch(["zoom"], showVerdicts);
watchMap(["marks"], showVerdicts);
watch(["selection"], showSelection);
watchMap(["marks", "revision"], showSelection);
