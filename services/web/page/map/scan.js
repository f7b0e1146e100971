/** Follows the scan of the root on screen. */

import { ask, Disconnected, on } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { updateMap } from "./model.js";

const POLL_MILLISECONDS = 400;
// The daemon words the scan's age, so the page asks again this often.
const AGE_MILLISECONDS = 20_000;

// A partial tree is costly to build. Waiting this many times as long as a poll took keeps polls from
// slowing the scan.
const POLL_DELAY_FACTOR = 4;

let pollTimer = 0;
/** The number of tree changes so far. It is part of the revision, since a rename changes no total. */
let changeCount = 0;

const refresh = refresher(async () => {
  clearTimeout(pollTimer);
  if (!state.root) {
    return;
  }
  const { root } = state;
  const changes = changeCount;
  const began = performance.now();
  try {
    const scan = await ask("scan");
    if (root === state.root) {
      updateMap({
        scan,
        failure: "",
        revision: [root, changes, scan.status, scan.changed, scan.folders, scan.bytes].join(),
      });
    }
    if (scan.progress) {
      pollTimer = setTimeout(
        refresh,
        Math.max(POLL_MILLISECONDS, POLL_DELAY_FACTOR * (performance.now() - began)),
      );
    }
  } catch (error) {
    if (root === state.root && !(error instanceof Disconnected)) {
      updateMap({ scan: null, revision: "", failure: /** @type {Error} */ (error).message });
    }
  }
});

/** Scans the whole root again. The map shows the outcome, so a failure needs no notice of its own. */
export function tryAgain() {
  ask("rescan").catch(() => {});
}

function followTree() {
  changeCount += 1;
  refresh();
}

setInterval(refresh, AGE_MILLISECONDS);
on("tree-changed", followTree);
on("disk-changed", refresh);
watch(["connected"], followTree);
watch(["root"], () => {
  updateMap({ scan: null, failure: "", revision: "", search: "" });
  followTree();
});
