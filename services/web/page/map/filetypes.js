/** The table of file types in the zoomed folder. */

import { element, fill, refill } from "../shell/dom.js";
import { counted, formatCount, formatShare, formatSize, legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, exactly } from "../shell/link.js";
import { unlessPressed } from "../shell/press.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { FAMILIES } from "./colourings.js";
import { afterChart } from "./loadorder.js";
import { map, updateMap, watchMap } from "./model.js";
import { css } from "./palette.js";
import { bar } from "./rows.js";

const MOST_TYPES = 40;

const rows = element("div", { class: "rows", role: "group", "aria-label": "File types" });
const hint = "The space that each extension takes in the zoomed folder. Click to fold or unfold.";
const title = element("h2", {}, "File types");
const summary = element("summary", { "data-hint": hint }, title, icon("chevron"));
export const fileTypes = element("details", { id: "types", open: true }, summary, rows);

const refresh = refresher(afterChart(load));

async function load() {
  const reply = map.revision
    ? await ask("file_types", { path: exactly(state.zoom), limit: MOST_TYPES }).catch(() => null)
    : null;
  title.textContent = reply?.lower_bound ? "File types: at least" : "File types";
  if (!reply) {
    fill(rows);
    return;
  }
  const { more } = reply;
  const whole = reply.rows.reduce((sum, { bytes }) => sum + bytes, more.bytes);
  const rest = element(
    "div",
    { class: "row remark" },
    element("span", { class: "name" }, counted(more.count, "other type")),
    element("span", { class: "figure" }, formatSize(more.bytes)),
  );
  const types = reply.rows.map((type) => rowOf(type, whole));
  unlessPressed(rows, () => refill(rows, ...types, more.count > 0 && rest));
}

/**
 * @param {View.FileType} type
 * @param {number} whole
 */
function rowOf({ extension, type, bytes, files }, whole) {
  const { label, colour } = FAMILIES[type];
  const name = extension ? `.${legible(extension)}` : "No extension";
  const onclick = () => updateMap({ search: name, searchedType: { name, extension } });
  const hint = `${counted(files, "file")}. Click to list them.`;
  return element(
    "button",
    { class: "row", "data-key": extension || ".", type: "button", "data-hint": hint, onclick },
    element(
      "span",
      { class: "name" },
      element("span", { class: "swatch", style: { "--colour": css(colour) } }),
      element("span", { class: "clipped" }, name),
      element("span", { class: "clipped muted aside" }, type === "other" ? "" : label),
    ),
    bar(bytes / whole, css(colour, -0.06)),
    element("span", { class: "figure" }, formatSize(bytes)),
    element("span", { class: "figure muted files" }, formatCount(files)),
    element("span", { class: "figure muted" }, formatShare(bytes, whole)),
  );
}

watch(["zoom"], refresh);
watchMap(["revision"], refresh);
