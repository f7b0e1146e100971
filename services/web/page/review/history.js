/** What Elbowroom has removed from under the root, by batch, with Restore and Delete for good. */

import { button, element, refill, takeFocus } from "../shell/dom.js";
import { formatAge, formatSize, legible } from "../shell/format.js";
import { ask, on } from "../shell/link.js";
import { openQuestion } from "../shell/notices.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { cleanup, watchCleanup } from "./model.js";
import { runAndReport } from "./report.js";
import { lineItem, nameList, paragraphs } from "./statement.js";

const PAGE_LENGTH = 100;
const EMPTY =
  "Nothing has been removed from here. What you move to the Trash can be restored from this list.";
const DELETE_HINT = "Asks first. Frees the space, and cannot be undone.";

const total = element("b", { role: "status" });
const trash = element(
  "p",
  { id: "review-trash", hidden: true },
  total,
  button("Empty…", `Deletes all that Elbowroom trashed from here. ${DELETE_HINT}`, () => deleteForGood()),
);
const list = element("div", { class: "groups" });
export const historyList = element("fieldset", { id: "review-history", class: "groups" }, trash, list);

/** The least number of items to list. */
let wanted = PAGE_LENGTH;
let isAsking = false;

function isInView() {
  return state.root && state.panel === "review" && cleanup.list === "history";
}

const refresh = refresher(async () => {
  const { root } = state;
  const history = isInView() && (await ask("history", { limit: wanted, within: true }));
  if (history && root === state.root) {
    const older = () => showOlder(history.batches);
    refill(
      list,
      ...history.batches.map(drawBatch),
      !history.batches.length && element("p", { class: "placeholder muted" }, EMPTY),
      history.more && button("Show older", "List more.", older, { "data-key": "older" }),
    );
    // The total's row comes with the list, or it would later move the buttons from under the pointer.
    if (history.batches.some(({ lines }) => lines.some(({ ids }) => ids.length))) {
      trash.hidden = false;
    }
    refreshTotal();
  }
});

// The daemon measures the Trash on disk, which the list need not wait for.
const refreshTotal = refresher(async () => {
  const { root } = state;
  const reply = isInView() && !cleanup.progress && (await ask("trash_total"));
  if (reply && root === state.root) {
    total.textContent = reply.text;
    trash.hidden = !reply.text;
  }
});

/**
 * Lists more batches, and focuses the first of them.
 * @param {View.PastBatch[]} listed
 */
async function showOlder(listed) {
  wanted = listed.flatMap(({ lines }) => lines).length + PAGE_LENGTH;
  await refresh();
  takeFocus(list.querySelectorAll("section")[listed.length] ?? list);
}

/** @param {View.PastBatch} past */
function drawBatch({ batch, time, headline, lines }) {
  const inTrash = lines.filter(({ ids }) => ids.length);
  const ids = inTrash.flatMap((line) => line.ids);
  const heading = element(
    "header",
    {},
    element("h2", {}, headline),
    element("span", { class: "muted" }, `${formatAge(time)} ago, ${new Date(time * 1000).toLocaleString()}`),
    inTrash.length > 1 && actions({ batch }, ids, " all"),
  );
  return element(
    "section",
    { "aria-label": `Batch ${batch}` },
    heading,
    element("ul", {}, ...lines.map(drawLine)),
  );
}

/** @param {View.PastLine} line */
function drawLine({ shown, bytes, status, remarks, stays, ids }) {
  const words = element(
    "span",
    { class: "words" },
    element("b", {}, shown),
    element("span", { class: stays ? "caution" : "muted" }, legible(`${status} ${remarks.join(" · ")}`)),
  );
  const size = element("b", { class: "figure" }, formatSize(bytes));
  return element("li", {}, size, words, ids.length > 0 && actions({ ids }, ids, ""));
}

/**
 * @param {{batch: number} | {ids: number[]}} restoring A batch is named, so that all of it comes back.
 * @param {number[]} ids its entries that are in the Trash
 * @param {string} all
 */
function actions(restoring, ids, all) {
  const hint = "Put it back where it was. Nothing is overwritten.";
  const key = `${ids[0]}${all}`;
  return element(
    "span",
    { class: "actions" },
    button(`Restore${all}`, hint, () => runAndReport("restore", restoring), { "data-key": `restore ${key}` }),
    button(`Delete${all} for good…`, DELETE_HINT, () => deleteForGood(ids), { "data-key": `delete ${key}` }),
  );
}

/**
 * Shows the daemon's dry run, and deletes just what that listed.
 * @param {number[]} [ids] by default, all that was trashed from under the root
 */
async function deleteForGood(ids) {
  if (isAsking) {
    return;
  }
  isAsking = true;
  const { root } = state;
  const content = element("div");
  const question = openQuestion("", content, "Delete for good", true);
  question.revise("Checking…", false);
  let possible = /** @type {number[]} */ ([]);
  ask("empty_trash", { ids, dry_run: true }, (progress) => content.replaceChildren(progress)).then(
    ({ statement: { headline, notes, lines, action }, outcomes }) => {
      possible = outcomes.filter(({ outcome }) => outcome === "emptied").map(({ id }) => id);
      content.replaceChildren(...paragraphs(notes), nameList("What goes", lines.map(lineItem)));
      question.revise(headline, Boolean(action));
    },
    (error) => question.revise(error.message, false),
  );
  const agreed = await question.answer;
  isAsking = false;
  if (agreed && root === state.root) {
    await runAndReport("empty_trash", { ids: possible });
  }
}

watchCleanup(["progress"], () => {
  if (historyList.disabled !== Boolean(cleanup.progress)) {
    historyList.disabled = Boolean(cleanup.progress);
    refresh();
  }
});
watchCleanup(["list"], refresh);
watch(["root"], () => {
  wanted = PAGE_LENGTH;
  trash.hidden = true;
  refill(list);
});
watch(["root", "panel"], refresh);
on("removals-changed", refresh);
// A file manager may have emptied the Trash while the user was elsewhere.
addEventListener("focus", refresh);
