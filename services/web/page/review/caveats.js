/**
 * The warnings above the cleanup list: an old scan, what the checks could not see, and picks that were
 * unticked.
 */

import { map, watchMap } from "../map/model.js";
import { button, element, fill } from "../shell/dom.js";
import { ask } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { cleanup, watchCleanup } from "./model.js";
import { CHANGED, pathsOf } from "./picks.js";

const EMPTY =
  "Nothing to remove here. Known caches, build output and whatever is marked safe are listed as they are found.";

const warning = element("span");
const rescan = button("Scan again", "Measure everything again. Reads only.", scanAgain);
const outdated = element("p", { id: "review-outdated", class: "warning" }, warning, rescan);
const unlisted = element("div", { id: "review-unlisted", class: "warning" });
const notes = element("div", { id: "review-notes", class: "muted" });

export const caveats = element(
  "div",
  { id: "review-caveats", role: "status", tabindex: -1 },
  outdated,
  unlisted,
  notes,
);

/** The text that is shown while the list is empty or loading. */
export const placeholder = element("p", { class: "placeholder muted" });

function scanAgain() {
  if (!map.scan?.progress) {
    ask("rescan").catch(complain);
  }
}

function showCaveats() {
  const { review, refusal, unticked } = cleanup;
  warning.textContent = refusal || review?.outdated || "";
  if (!warning.textContent && document.activeElement === rescan) {
    caveats.focus({ preventScroll: true });
  }
  outdated.hidden = !warning.textContent;
  fill(notes, ...(review?.notes ?? []).map((note) => element("p", {}, note)));

  // A changed item that is still listed has the notice in its own row.
  const listed = new Set(pathsOf(review?.items ?? []));
  const gone = review ? unticked.filter(({ path }) => !listed.has(path)) : [];
  const lines = gone.map(({ shown }) =>
    element("p", {}, element("b", {}, shown), ` ${CHANGED}, and is no longer offered.`),
  );
  fill(unlisted, ...lines);

  placeholder.textContent = review ? EMPTY : cleanup.waiting || "Waiting for the scan…";
  placeholder.hidden = Boolean(
    refusal || review?.managed.length || review?.items.some((offer) => !offer.only_copy),
  );
}

watchCleanup(["review", "refusal", "unticked", "waiting"], showCaveats);
watchMap(["scan"], () => {
  rescan.textContent = map.scan?.progress ? "Scanning…" : "Scan again";
});
