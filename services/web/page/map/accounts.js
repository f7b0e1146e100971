/** Tiles beside the chart for the volume's used space: the scan, and each cause of the difference. */

import { element, fill } from "../shell/dom.js";
import { formatSize } from "../shell/format.js";
import { ask } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { afterChart } from "./loadorder.js";
import { map, watchMap } from "./model.js";

// A tile under this share of the used space would only crowd out those that matter.
const SMALLEST_SHARE = 0.001;

const RESERVED = {
  id: "reserved",
  label: "reserved, besides",
  detail: "Neither used nor free: the file system keeps it for root, or for itself.",
  measured: true,
};

export const inodeWarning = element("p", { id: "inodes", role: "alert", hidden: true });
export const accounts = element("section", { id: "accounts", "aria-label": "The volume", hidden: true });

const refresh = refresher(afterChart(load));

async function load() {
  const reply = map.scan?.status === "done" ? await ask("volume_accounts").catch(() => null) : null;
  const found = reply?.accounts;
  inodeWarning.textContent = found?.warning ?? "";
  inodeWarning.hidden = !found?.warning;
  accounts.hidden = !found?.matters;
  if (!found?.matters) {
    return;
  }
  const shown = [...found.tiles, { ...RESERVED, bytes: found.reserved }].filter(
    ({ bytes }) => Math.abs(bytes) >= SMALLEST_SHARE * found.used,
  );
  fill(
    accounts,
    element("h2", {}, `The volume uses ${formatSize(found.used)}`),
    ...shown.map((tile) => tileOf(tile, found.used)),
    ...found.notes.map((note) => element("p", { class: "muted" }, note)),
  );
}

/**
 * @param {View.AccountTile} tile
 * @param {number} used
 */
function tileOf({ id, bytes, label, detail, measured }, used) {
  const attributes = {
    class: `account ${id}${bytes < 0 ? " saving" : ""}${measured ? "" : " remainder"}`,
    style: { "--share": String(Math.abs(bytes) / used) },
    tabindex: 0,
    "data-hint": detail,
  };
  return element(
    "div",
    attributes,
    element("b", {}, `${bytes < 0 ? "−" : ""}${formatSize(Math.abs(bytes))}`),
    element("span", {}, label),
    id === "deleted" && element("small", {}, detail),
  );
}

watchMap(["revision"], refresh);
