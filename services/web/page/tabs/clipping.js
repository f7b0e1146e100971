/** Saves tabs as notes: one from its row, or the selected ones from the bar below the list. */

import { button, element, fill } from "../shell/dom.js";
import { counted } from "../shell/format.js";
import { ask } from "../shell/link.js";
import { complain, confirmed, notify } from "../shell/notices.js";
import { keepingFocus } from "./focus.js";
import { selectedIds, updateView, view, watchView } from "./model.js";
import { ensureVault } from "./vault.js";

/** The tabs being clipped, so that a second press does not ask again. */
const clipping = new Set();

/**
 * Saves a tab as a note, and says where. If the vault has its page already, it asks first.
 * @param {number} id
 */
export async function clipTab(id) {
  if (clipping.has(id)) {
    return;
  }
  clipping.add(id);
  await saveOne(id).catch(complain);
  clipping.delete(id);
}

/** @param {number} id */
async function saveOne(id) {
  if (!(await ensureVault())) {
    return;
  }
  notify("Clipping…");
  let clip = await ask("clip_tab", { id });
  if (!clip.is_new && (await confirmed("Save this page again?", clip.text, "Save a new note"))) {
    clip = await ask("clip_tab", { id, again: true });
  }
  notify(clip.text, clip.is_new && clip.shortfall !== "");
}

/** @param {boolean} close whether to close the tabs that were saved whole */
async function clipSelected(close) {
  try {
    if (await ensureVault()) {
      const showProgress = (/** @type {string} */ sentence) => updateView({ progress: sentence });
      stopButton.disabled = false;
      updateView({ progress: "Clipping…", clipped: null });
      const clipped = await ask("clip_tabs", { ids: selectedIds(), close }, showProgress);
      updateView({ clipped, selected: clipped.stopped ? view.selected : new Set() });
    }
  } catch (error) {
    complain(/** @type {Error} */ (error));
  }
  updateView({ progress: "" });
}

/** @param {number} count */
function drawSelection(count) {
  const closeHint = "Closes only the tabs that were saved whole. You can reopen them for 30 days.";
  return element(
    "header",
    {},
    element("strong", {}, `${counted(count, "tab")} selected`),
    button("Clip", "Saves each as a note, and leaves it open.", () => clipSelected(false), {
      id: "clip-all",
    }),
    button("Clip and close", closeHint, () => clipSelected(true), { class: "primary", id: "clip-close" }),
    button("Clear", "", () => updateView({ selected: new Set() }), { class: "quiet", id: "clear-selection" }),
  );
}

/** @param {View.TabsClipped} report */
function drawReport({ text, problems }) {
  const dismiss = button("Dismiss", "", () => updateView({ clipped: null }), { class: "quiet" });
  const lines = problems.map(({ title, cause }) =>
    element("li", {}, element("p", { class: "clipped" }, title), element("p", { class: "muted" }, cause)),
  );
  return [element("header", {}, element("strong", {}, text), dismiss), element("ul", {}, ...lines)];
}

const stopHint = "Finishes the tabs that it has begun, and closes none.";
const stopButton = button("Stop", stopHint, stopClipping, { id: "stop-clips" });
const progressText = element("strong");
// It is kept across redraws, so that a press on Stop is not lost to one.
const progress = element("header", {}, progressText, stopButton);

async function stopClipping() {
  await ask("stop_clips").catch(complain);
  stopButton.disabled = true;
}

/** The bar that offers to clip the selected tabs, and then shows the progress and the outcome. */
export const clipBar = element("div", { class: "clip-bar", role: "status" });

function draw() {
  const { length: count } = selectedIds();
  progressText.textContent = view.progress;
  if (!view.progress) {
    const { clipped } = view;
    const report = clipped && (count === 0 || clipped.stopped) ? drawReport(clipped) : [];
    fill(clipBar, ...report, count > 0 && drawSelection(count));
  } else if (!clipBar.contains(progress)) {
    fill(clipBar, progress);
  }
}

watchView(["selected", "progress", "clipped", "board"], () => keepingFocus(clipBar, draw));
