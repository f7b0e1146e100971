/** The map's buttons in the toolbar: Copy briefing, and Rescan or Stop. */

import { copyText } from "../shell/clipboard.js";
import { button, fill } from "../shell/dom.js";
import { legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, exactly } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { nameOf } from "../shell/paths.js";
import { state, watch } from "../shell/state.js";
import { map, watchMap, zoomPath } from "./model.js";

const COMMAND_KEY = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl";

const copyHint = `Copy the zoomed folder as text, to paste to any AI. At most 4,000 tokens; nothing is sent. (${COMMAND_KEY}+Shift+C)`;
const copy = button([icon("copy"), "Copy briefing"], copyHint, copyBriefing);
// One button for both, so that the keyboard's focus stays on it.
const scanButton = button("", "", () => (map.scan?.progress ? stop() : rescan()), { id: "rescan" });

export const actions = [copy, scanButton];

/** Whether the user pressed Stop, in which case the rescan's failure is not shown. */
let stopped = false;

/** Copies the zoomed folder's briefing to the clipboard. */
export function copyBriefing() {
  const name = legible(nameOf(zoomPath()));
  return copyText(ask("briefing", { path: exactly(state.zoom) }), `Copied the briefing of ${name}.`);
}

/** Returns the folder that Rescan measures, or null for the whole root. Only the map panel has a zoom. */
function folderToRescan() {
  return state.panel === "map" ? state.zoom : null;
}

function rescan() {
  stopped = false;
  ask("rescan", { path: exactly(folderToRescan()) }).catch((error) => stopped || complain(error));
}

function stop() {
  stopped = true;
  ask("stop_scan").catch(complain);
}

function render() {
  const running = Boolean(map.scan?.progress);
  const label = running ? "Stop" : "Rescan";
  if (scanButton.textContent !== label) {
    fill(scanButton, icon(running ? "stop" : "rescan"), label);
  }
  scanButton.dataset.hint = running
    ? "Stop scanning. The map keeps what it shows now."
    : `Measure ${folderToRescan() ? "the zoomed folder" : "everything"} again. Reads only, takes as long as a scan of it, and keeps the marks.`;
  for (const action of actions) {
    action.hidden = !map.scan || state.panel === "tabs"; // That panel has a briefing of its own.
  }
}

watch(["zoom", "panel"], render);
watchMap(["scan"], render);
