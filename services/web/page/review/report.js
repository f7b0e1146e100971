/** Starts a removal or a restore, or follows one that began elsewhere, and shows its report. */

import { element, fill } from "../shell/dom.js";
import { ask, Disconnected, on } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";
import { cleanup, updateCleanup } from "./model.js";
import { lineItem, nameList, paragraphs } from "./statement.js";

const POLL_MILLISECONDS = 400;
const LOST = "The connection was lost before the report came. History lists whatever was touched.";

export const report = element("div", { id: "review-report", role: "status", tabindex: -1 });

/** Whether this page waits for the reply to a batch of its own, which tells its progress unasked. */
let isOwn = false;
let pollTimer = 0;

/**
 * Sends one request that changes the disk, unless another is running.
 * @template {"reclaim" | "restore" | "empty_trash"} Name
 * @param {Name} request
 * @param {View.Requests[Name]["arguments"]} values
 * @param {() => void} [onAnswer] called unless the whole request is refused or lost
 */
export async function runAndReport(request, values, onAnswer) {
  if (cleanup.progress) {
    return;
  }
  const { root } = state;
  fill(report);
  isOwn = true;
  updateCleanup({ progress: "Checking…", stopping: false });
  const parts = await ask(request, values, showProgress).then(
    ({ statement }) => {
      onAnswer?.();
      return reportParts(statement);
    },
    (error) => [element("p", { class: "error" }, error instanceof Disconnected ? LOST : error.message)],
  );
  isOwn = false;
  updateCleanup({ progress: "" });
  followBatch();
  if (root === state.root) {
    fill(report, ...parts);
    // The button that had the focus has gone, or is disabled.
    report.focus();
  }
}

const followBatch = refresher(async () => {
  clearTimeout(pollTimer);
  const { root } = state;
  const status = root && !isOwn && (await ask("batch_status"));
  if (!status || isOwn || root !== state.root) {
    return;
  }
  if (status.running) {
    fill(report);
    pollTimer = setTimeout(followBatch, POLL_MILLISECONDS);
  } else if (cleanup.progress) {
    fill(report, ...(status.statement ? reportParts(status.statement) : paragraphs([LOST])));
  }
  updateCleanup({ progress: status.running ?? "", stopping: status.stopping });
});

/** @param {string} progress */
function showProgress(progress) {
  updateCleanup({ progress });
  // A Stop that came while the daemon was still waiting for a scan found no batch.
  if (cleanup.stopping) {
    stopBatch();
  }
}

/** Asks the daemon to leave the rest of the running batch untouched. */
export function stopBatch() {
  updateCleanup({ stopping: true });
  ask("stop_removal").catch(complain);
}

/** @param {View.Statement} statement */
function reportParts({ headline, notes, lines }) {
  const stayed = lines.filter((line) => line.stays).map(lineItem);
  const done = lines.filter((line) => !line.stays).map(lineItem);
  return [
    done.length
      ? element("details", {}, element("summary", {}, headline), nameList("What was done", done))
      : element("b", {}, headline),
    stayed.length > 0 && nameList("What stayed", stayed),
    ...paragraphs(notes),
  ];
}

on("removals-changed", followBatch);
watch(["root"], () => {
  fill(report);
  if (!isOwn) {
    updateCleanup({ progress: "" });
  }
  followBatch();
});
