/** Asks the user to confirm their picks by name, then removes those that have not changed. */

import { element, fill } from "../shell/dom.js";
import { ask } from "../shell/link.js";
import { openQuestion } from "../shell/notices.js";
import { refresher } from "../shell/refresh.js";
import { cleanup, clearPicks, refreshReview, updateCleanup, watchCleanup } from "./model.js";
import { CHANGED, pathsOf } from "./picks.js";
import { runAndReport } from "./report.js";
import { lineItem, nameList, paragraphs } from "./statement.js";

/** @typedef {View.Requests["reclaim"]["arguments"]} Removal */

/**
 * The function that updates the open confirmation, or null while none is open.
 * @type {(() => Promise<void>) | null}
 */
let update = null;

const refresh = refresher(async () => update?.());

/**
 * Asks for confirmation, then moves the picks to the Trash or deletes them.
 * @param {"trash" | "delete"} method
 */
export async function removePicks(method) {
  const removal = !update && (await confirmPicks(method));
  if (removal) {
    await runAndReport("reclaim", removal, dropReview);
  }
}

/** Discards the list after a removal, since it names items that have gone. */
function dropReview() {
  clearPicks();
  updateCleanup({ review: null });
}

/**
 * Resolves to the removal that was on the screen when the user agreed, or to null.
 * @param {"trash" | "delete"} method
 */
async function confirmPicks(method) {
  const asked = cleanup.picks;
  const notes = element("div");
  const names = nameList("What goes", []);
  const action = method === "trash" ? "Move to Trash" : "Delete";
  const question = openQuestion("", element("div", {}, notes, names), action, method === "delete");
  question.revise("Checking…", false);
  let shown = /** @type {Removal | null} */ (null);
  let drawn = "";

  /** @param {View.Statement} statement */
  function draw(statement) {
    const picked = new Set(pathsOf(cleanup.picks));
    const dropped = asked.filter(({ path }) => !picked.has(path));
    const outdated = cleanup.review?.outdated;
    // Drawing the same again would lose the user's place in a long list.
    const content = JSON.stringify([statement, dropped, outdated]);
    if (content !== drawn) {
      drawn = content;
      fill(
        notes,
        ...paragraphs(statement.notes),
        outdated ? element("p", { class: "error" }, outdated) : null,
      );
      fill(names, ...dropped.map(droppedLine), ...statement.lines.map(lineItem));
      question.revise(statement.headline, Boolean(statement.action));
    }
  }

  update = async () => {
    const { review, picks, refusal } = cleanup;
    /** @param {string} why */
    const wait = (why) => draw({ headline: "Checking…", notes: [why], lines: [], action: null });
    if (!review) {
      wait(refusal);
      return;
    }
    const removal = { plan: review.plan, paths: pathsOf(picks), method };
    const selection = await ask("selection", removal).catch((error) => wait(error.message));
    if (selection?.statement) {
      shown = removal;
      draw(selection.statement);
    }
  };
  refresh();
  // The list may be hours old, and the daemon's plans expire.
  refreshReview();
  const agreed = await question.answer;
  update = null;
  return agreed ? shown : null;
}

/** @param {View.Offer} offer */
function droppedLine({ shown }) {
  return element(
    "li",
    { role: "alert" },
    element("s", {}, shown),
    element("span", { class: "changed" }, CHANGED),
  );
}

watchCleanup(["review", "refusal", "picks"], refresh);
