/** The largest files in the zoomed folder, at any depth, and the filters by kind and age. */

import { element } from "../shell/dom.js";
import { formatMeasured } from "../shell/format.js";
import { ask, exactly } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { afterChart } from "./loadorder.js";
import { map, watchMap } from "./model.js";
import { reveal } from "./navigation.js";
import { flatListLines, NO_MATCHES, RowList } from "./rows.js";

const list = new RowList("Largest files", (row) => reveal(row.path));
const refresh = refresher(afterChart(load));

const kind = filter("Kind", "Show only one kind of file, judged by its name.", {
  "": "Any kind",
  installers: "Installers",
  disk_images: "Disk images",
  archives: "Archives",
  logs: "Logs",
  dumps: "Dumps",
  partial_downloads: "Partial downloads",
  media: "Media",
});
const age = filter("Not written for", "Show only files that have not been written for this long.", {
  "": "Any age",
  "30d": "1 month+",
  "6mo": "6 months+",
  "1y": "1 year+",
  "3y": "3 years+",
});
const total = element("span", { class: "muted", role: "status" });

export const largest = element("div", { id: "largest" }, element("header", {}, kind, age, total), list.node);

/**
 * @param {string} label
 * @param {string} hint
 * @param {Record<string, string>} choices Each value, with its text.
 */
function filter(label, hint, choices) {
  const options = Object.entries(choices).map(([value, text]) => element("option", { value }, text));
  return element("select", { "aria-label": label, "data-hint": hint, onchange: refresh }, ...options);
}

async function load() {
  if (map.list !== "largest" || !map.revision) {
    list.show([], 0);
    return;
  }
  const chosen = /** @type {View.Requests["largest_files"]["arguments"]["kind"]} */ (kind.value || null);
  const wanted = { path: exactly(state.zoom), kind: chosen, older_than: age.value || null };
  // A zoomed folder that has gone is not an error: the chart zooms out of it.
  const reply = await ask("largest_files", wanted).catch((error) =>
    state.zoom ? NO_MATCHES : Promise.reject(error),
  );
  total.textContent = reply.count ? formatMeasured(reply) : "No matches";
  list.show(flatListLines(reply), reply.rows[0]?.bytes ?? 0);
}

watch(["zoom"], refresh);
watchMap(["list", "revision"], refresh);
