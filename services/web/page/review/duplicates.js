/** The list of identical files and folders, and the search that fills it. */

import { button, element, fill, refill } from "../shell/dom.js";
import { ask, Disconnected, on } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { watch } from "../shell/state.js";
import { cleanup, refreshReview, watchCleanup } from "./model.js";
import { offerRow, showTicks, toggle } from "./offers.js";

const INTRODUCTION =
  "Finds identical files and folders from 1 MiB, and archives that lie unpacked. This reads your files.";

const status = element("span", { role: "status" }, INTRODUCTION);
const find = button("Find duplicates", "Reads the files that could be copies. Changes nothing.", search);
const stop = button(
  "Stop",
  "Stop, and list what has been found.",
  () => ask("stop_duplicates").catch(complain),
  {
    hidden: true,
  },
);
const notes = element("div", { class: "muted" });
const sets = element("fieldset", { class: "groups", onchange: toggle });

export const duplicateList = element(
  "div",
  { id: "review-duplicates" },
  element("p", { class: "search" }, status, find, stop),
  sets,
  notes,
);

/** The sets on screen, as JSON. Drawing the same ones again would lose a click that is under way. */
let drawn = "";

/** Counts the searches that this page has begun or left, so that a late reply is known for one. */
let searches = 0;

/** What the last search did not compare, or null before there was one. */
let omissions = /** @type {string[] | null} */ (null);

async function search() {
  const number = ++searches;
  /** @param {string} text */
  const report = (text) => number === searches && showStatus(text);
  report("Searching…");
  stop.focus();
  const found = await ask("find_duplicates", {}, report).catch((error) => {
    if (!(error instanceof Disconnected)) {
      complain(error);
    }
  });
  if (number === searches) {
    omissions = found?.notes ?? null;
    await refreshReview();
    showStatus("");
  }
}

/** @param {string} progress of the running search, or "" if there is none */
function showStatus(progress) {
  const searching = Boolean(progress);
  const hadFocus = document.activeElement === stop;
  const summary = cleanup.review?.duplicates?.summary || (omissions ? "No duplicates found." : INTRODUCTION);
  status.textContent = progress || [summary, ...(omissions ?? [])].join(" ");
  find.hidden = searching;
  stop.hidden = !searching;
  if (hadFocus && !searching) {
    find.focus();
  }
}

/**
 * @param {View.CopySet} set
 * @param {Map<string, View.Offer>} offers
 */
function setSection({ what, copies }, offers) {
  const rows = copies.map(({ path, shown, shared }) => {
    const offer = offers.get(path);
    if (!offer) {
      return element(
        "li",
        { class: "fixed" },
        element("b", {}, shown),
        element("span", { class: "muted" }, "stays"),
      );
    }
    // The set itself shows where else the content is.
    const reasons = offer.only_copy ? [] : offer.reasons;
    const sharing = shared ? ["A hard link or clone holds its blocks too, so alone it frees little."] : [];
    return offerRow({ ...offer, reasons: [...reasons, ...sharing] });
  });
  const heading = element("header", {}, element("h2", {}, what));
  return element("section", { "aria-label": what }, heading, element("ul", {}, ...rows));
}

function showSets() {
  const { review } = cleanup;
  const offers = new Map(review?.items.map((offer) => [offer.path, offer]));
  const listed = review?.duplicates?.sets ?? [];
  const shown = JSON.stringify(listed.map((set) => [set, set.copies.map(({ path }) => offers.get(path))]));
  if (shown !== drawn) {
    drawn = shown;
    refill(sets, ...listed.map((set) => setSection(set, offers)));
  }
  fill(notes, ...(review?.duplicates?.notes ?? []).map((note) => element("p", {}, note)));
  showTicks(sets);
  if (review && stop.hidden) {
    showStatus("");
  }
}

watchCleanup(["review", "picks", "unticked", "staying", "progress"], showSets);
on("duplicates-changed", refreshReview);
watch(["root"], () => {
  searches++;
  omissions = null;
  showStatus("");
});
