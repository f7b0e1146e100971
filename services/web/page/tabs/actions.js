/** The user's actions on tabs: show, mark, close and reopen. The panel redraws on the event that follows each. */

import { element } from "../shell/dom.js";
import { formatCount } from "../shell/format.js";
import { ask } from "../shell/link.js";
import { complain, confirmed, notify } from "../shell/notices.js";

const REASONS_SHOWN = 6;

/**
 * Brings a tab to the front in its browser.
 * @param {number} id
 */
export function showTab(id) {
  ask("show_tab", { id }).catch(complain);
}

/**
 * Sets the user's verdict on a tab, or clears it with null.
 * @param {number} id
 * @param {import("./model.js").Verdict | null} verdict
 */
export function mark(id, verdict) {
  ask("mark_tabs", { ids: [id], verdict }).catch(complain);
}

/** The tabs being closed, so that a second press does not ask again. */
const closing = new Set();

/**
 * Closes one tab. It asks first only if the tab is pinned or in use.
 * @param {View.TabRow} row
 */
export async function closeTab({ id, closing: question }) {
  if (!closing.has(id)) {
    closing.add(id);
    await closeIfAgreed(question, { ids: [id], force: question !== null });
    closing.delete(id);
  }
}

/**
 * Closes several tabs, but none marked keep.
 * @param {number[]} ids
 * @param {View.CloseQuestion | null} question
 * @param {boolean} onlyCopies whether to spare a tab that has become the last copy of its page
 */
export function closeTabs(ids, question, onlyCopies) {
  return closeIfAgreed(question, { ids, only_copies: onlyCopies, spare_kept: true });
}

/**
 * Closes the tabs that the user was shown as safe, and none that an agent has marked since.
 * @param {View.TabBoard} board
 */
export function closeSafe({ safe, safe_closing: question, safe_because: reasons }) {
  const others = reasons.slice(REASONS_SHOWN).reduce((sum, [, count]) => sum + count, 0);
  const lines = reasons.slice(0, REASONS_SHOWN).concat(others ? [["Other reasons", others]] : []);
  const list = element(
    "dl",
    { class: "tab-reasons" },
    ...lines.flatMap(([reason, count]) => [
      element("dt", { class: "figure" }, formatCount(count)),
      element("dd", {}, reason || "Marked by you"),
    ]),
  );
  return closeIfAgreed(question, { ids: safe, only_safe: true }, list);
}

/**
 * @param {View.CloseQuestion | null} question null if there is nothing to ask
 * @param {View.Requests["close_tabs"]["arguments"]} request
 * @param {Node} [details]
 */
async function closeIfAgreed(question, request, details) {
  if (question) {
    const sentences = question.consequences.map((sentence) => element("p", {}, sentence));
    if (!(await confirmed(question.question, element("div", {}, details, ...sentences), question.action))) {
      return;
    }
  }
  await ask("close_tabs", request).then(
    ({ text, left_open: leftOpen }) => notify(text, Object.keys(leftOpen).length > 0),
    complain,
  );
}

/**
 * Reopens a batch of closed tabs, and reports how many came back.
 * @param {number} batch
 * @param {(sentence: string) => void} progress
 */
export function reopen(batch, progress) {
  return ask("reopen_batch", { batch }, progress).then(
    ({ text, problems, uncontained }) => notify(text, uncontained > 0 || Object.keys(problems).length > 0),
    complain,
  );
}
