/** The Clean up panel, where the user picks what to remove, confirms, reads the report, and can undo it. */

import { missingKeeps } from "../map/missingkeeps.js";
import { button, element } from "../shell/dom.js";
import { counted } from "../shell/format.js";
import { addPanel } from "../shell/shell.js";
import { caveats, placeholder } from "./caveats.js";
import { removePicks } from "./confirmation.js";
import { duplicateList } from "./duplicates.js";
import { historyList } from "./history.js";
import { managedList } from "./managed.js";
import { cleanup, clearPicks, pick, updateCleanup, watchCleanup } from "./model.js";
import { offerList } from "./offers.js";
import { pickable } from "./picks.js";
import { report, stopBatch } from "./report.js";

const choices = element(
  "div",
  { id: "review-choices", class: "segments" },
  listButton("offers", "What can go", "List what could be removed."),
  listButton("duplicates", "Duplicates", "List identical files and folders, to pick the copies that can go."),
  listButton(
    "history",
    "History",
    "List what Elbowroom has removed from here, to restore it or delete it for good.",
  ),
);
const offers = element("div", {}, placeholder, offerList, managedList, missingKeeps());

const selectAll = button("Select all", "Pick all that is safe and regenerates. Removes nothing yet.", () =>
  pick(recommended()),
);
const selectNone = button("Select none", "Clear your picks.", () => {
  clearPicks();
  selectAll.focus();
});
const total = element("span", { id: "review-total", class: "clipped", role: "status" });
const forGood = button("Delete permanently…", "", () => removePicks("delete"));
const toTrash = button("Move to Trash…", "Asks first. History can restore it.", () => removePicks("trash"), {
  class: "primary",
});
const stop = button("Stop", "Finish the current item, and leave the rest untouched.", stopBatch);
const footer = element(
  "footer",
  {},
  element("div", {}, selectAll, selectNone, total, stop, forGood, toTrash),
);

addPanel({
  id: "review",
  label: "Clean up",
  hint: "Review what could be removed. Nothing goes until you pick it and confirm.",
  needsRoot: true,
  content: element(
    "div",
    { id: "review" },
    element(
      "div",
      { id: "review-scroll" },
      element("div", {}, choices, report, caveats, offers, duplicateList, historyList),
    ),
    footer,
  ),
});

/**
 * @param {string} list
 * @param {string} label
 * @param {string} hint
 */
function listButton(list, label, hint) {
  const choice = button(label, hint, () => updateCleanup({ list }));
  watchCleanup(["list"], () => {
    choice.ariaPressed = String(cleanup.list === list);
  });
  return choice;
}

function recommended() {
  return pickable(cleanup.review).filter((offer) => offer.recommended);
}

function showList() {
  offers.hidden = cleanup.list !== "offers";
  duplicateList.hidden = cleanup.list !== "duplicates";
  historyList.hidden = cleanup.list !== "history";
  footer.hidden = !historyList.hidden && !cleanup.progress;
  selectAll.hidden = offers.hidden;
  for (const part of [caveats, selectNone, forGood, toTrash]) {
    part.hidden = !historyList.hidden;
  }
}

function showPicks() {
  const { review, picks, amount, unticked, progress, stopping } = cleanup;
  const allRegenerate = picks.every((offer) => offer.regenerates);
  const picked = picks.length ? `${amount || counted(picks.length, "item")} picked` : "Nothing picked";
  const lost = unticked.length ? `. ${counted(unticked.length, "item")} changed, and lost the tick.` : "";
  total.textContent = progress && stopping ? "Stopping after the current item…" : progress || picked + lost;
  stop.hidden = !progress;
  stop.disabled = stopping;
  selectAll.disabled = Boolean(progress) || !recommended().length;
  selectNone.disabled = Boolean(progress) || !(picks.length || unticked.length);
  toTrash.disabled = Boolean(progress) || !picks.length || !review;
  forGood.disabled = toTrash.disabled || !allRegenerate;
  forGood.dataset.hint = allRegenerate
    ? "Asks first. Frees the space at once, and cannot be undone."
    : "Only for what regenerates. Something that you picked may not.";
}

watchCleanup(["list", "progress"], showList);
watchCleanup(["review", "picks", "unticked", "amount", "progress", "stopping"], showPicks);
