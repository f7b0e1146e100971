/** The status bar below the map: the totals, what they leave out, and the scan's age. */

import { element, fill } from "../shell/dom.js";
import { counted, formatMeasured, formatSize, legible } from "../shell/format.js";
import { withPopover } from "../shell/shell.js";
import { map, watchMap } from "./model.js";
import { bar } from "./rows.js";

const totals = element("span", { id: "totals" });
const freshness = element("span", { id: "freshness", class: "clipped" });
const volume = element("span", { id: "volume" });
const places = element("div", { id: "skipped" });
const skipped = withPopover({
  id: "skipped",
  label: "",
  hint: "List the places that the totals leave out.",
  content: places,
  onShow: listSkipped,
});

/** The warning above the chart while it shows a tree that could not be scanned again. */
export const oldScanWarning = element("p", { id: "old-scan", role: "alert", hidden: true });

export const status = element(
  "footer",
  { id: "status" },
  totals,
  freshness,
  skipped.opener,
  skipped.popover,
  volume,
);

function render() {
  const { scan } = map;
  status.hidden = !scan;
  oldScanWarning.hidden = !scan?.refresh_failure;
  if (!scan) {
    return;
  }
  const size = element("b", {}, formatMeasured(scan));
  fill(totals, size, ` in ${counted(scan.files, "file")} and ${counted(scan.folders, "folder")}`);
  freshness.textContent = scan.state;
  if (scan.refresh_failure && oldScanWarning.textContent !== scan.warning) {
    oldScanWarning.textContent = scan.warning; // Only when it changes, since an alert is read aloud.
  }
  freshness.dataset.hint = freshness.textContent;
  freshness.classList.toggle("error", Boolean(scan.warning));
  status.classList.toggle("busy", Boolean(scan.progress));

  const count = Object.values(scan.skipped).reduce((sum, { count }) => sum + count, 0);
  skipped.opener.textContent = `${counted(count, "place")} skipped`;
  skipped.opener.hidden = !count;
  showVolume(scan);
}

/** @param {View.ScanState} scan */
function showVolume(scan) {
  const { volume: space, bytes_on_volume: bytes } = scan;
  volume.hidden = !space?.total;
  if (!space?.total) {
    return;
  }
  const gap = space.used - bytes;
  const [words, why] = explainGap(gap, scan);
  const gauge = bar(bytes / space.total);
  gauge.style.setProperty("--used", `${(100 * space.used) / space.total}%`);
  volume.dataset.hint = `The volume has ${formatSize(space.used)} used, of ${formatSize(space.total)}. ${why}`;
  fill(
    volume,
    `${formatSize(Math.abs(gap))} ${words}`,
    gauge,
    element("b", {}, `${formatSize(space.free)} free`),
  );
}

/**
 * Returns a label and a tooltip for the difference between the volume's used space and the scan's total.
 * @param {number} gap the volume's used space, less the scan's
 * @param {View.ScanState} scan
 */
function explainGap(gap, { status, whole_volume: isWhole }) {
  if (gap < 0) {
    return [
      "more than the volume uses",
      "Files that share blocks, such as clones, are each counted in full.",
    ];
  }
  if (status !== "done") {
    return ["not counted", "The scan has not reached the rest, or it is outside this folder."];
  }
  if (isWhole) {
    const why = "Skipped places, snapshots, deleted files still open, and the file system's own records.";
    return ["used but not seen", why];
  }
  return ["used elsewhere", "The rest of the volume's used space is outside this folder, or was skipped."];
}

function listSkipped() {
  const groups = Object.values(map.scan?.skipped ?? {}).filter(({ count }) => count);
  const parts = groups.flatMap(({ count, paths, meaning }) => [
    element("h3", {}, meaning),
    ...paths.map((path) => element("p", {}, legible(path))),
    count > paths.length && element("p", {}, `and ${counted(count - paths.length, "other")}`),
  ]);
  fill(places, ...parts);
}

watchMap(["scan"], render);
