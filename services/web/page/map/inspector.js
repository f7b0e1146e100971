/** The bar below the chart. It describes the selection, and has the buttons that copy, open and mark it. */

import { button, element, fill } from "../shell/dom.js";
import { counted, formatMeasured, legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask, Disconnected, exactly } from "../shell/link.js";
import { complain, confirmed, notify } from "../shell/notices.js";
import { nameOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, update, watch } from "../shell/state.js";
import { afterChart } from "./loadorder.js";
import { badge, effectiveMark, explainMark, VERDICT_NAMES, VERDICTS } from "./marks.js";
import { map, shownPath, watchMap, zoomPath } from "./model.js";
import { lastWritten } from "./tiles.js";

const DEFAULT_REASON = "Marked on the map.";
const LONGEST_REASON = 500;

/** @type {import("./model.js").Row | null} */
let subject = null;

const about = element("div", { id: "subject", "aria-live": "polite" });
const choices = VERDICT_NAMES.map((verdict) => {
  const { label, meaning } = VERDICTS[verdict];
  const lasts = verdict === "keep" ? "It stays until you clear it" : "No file is touched";
  const hint = `Mark this as ${meaning}. ${lasts}, and no agent can overrule you.`;
  return button([badge(verdict), label], hint, () => mark(verdict).catch(complain), { "aria-label": label });
});
const clear = button("Clear", "Remove the mark on this. No file is touched.", () =>
  ask("clear_marks", { path: exactly(subjectPath()) }).catch(complain),
);
const copy = button(icon("copy"), "Copy the path.", () => copyPath().catch(complain), {
  class: "quiet",
  "aria-label": "Copy path",
});
const open = button(
  icon("folder"),
  "Show this in your file manager. Opens a window, and never the file itself.",
  () => ask("open_folder", { path: exactly(subjectPath()) }).catch(complain),
  { class: "quiet", "aria-label": "Show in file manager" },
);

export const inspector = element(
  "section",
  { id: "inspector", "aria-label": "Selection" },
  about,
  copy,
  open,
  ...choices,
  clear,
);

/** Returns the path that the buttons act on. `subject` describes it only once the daemon has replied. */
function subjectPath() {
  return state.selection ?? zoomPath();
}

async function copyPath() {
  await navigator.clipboard.writeText(subjectPath());
  notify("Copied the path.");
}

/** @param {import("./model.js").Verdict} verdict */
async function mark(verdict) {
  const path = subjectPath();
  const { label, meaning } = VERDICTS[verdict];
  const earlier = map.marks.get(path);
  const reason = element("input", {
    "aria-label": "Reason",
    placeholder: "Why? Agents will read this.",
    maxlength: LONGEST_REASON,
    value: earlier?.verdict === verdict && earlier.reason,
    autofocus: true,
  });
  if (await confirmed(`Mark ${legible(nameOf(path))} as ${meaning}`, reason, `Mark ${label}`)) {
    await ask("set_mark", { path: exactly(path), verdict, reason: reason.value.trim() || DEFAULT_REASON });
  }
}

const refresh = refresher(afterChart(load));

async function load() {
  subject = map.revision ? await describe(subjectPath()) : null;
  render();
}

/** @param {string} path */
function describe(path) {
  return ask("describe", { path: exactly(path) }).catch((error) => {
    if (path === state.selection && !(error instanceof Disconnected)) {
      update({ selection: null }); // It has gone from the tree.
    }
    return null;
  });
}

function render() {
  open.hidden = !state.desktop || !map.scan?.local;
  if (!subject) {
    fill(about);
    return;
  }
  const { path, files, written, lower_bound: isLowerBound } = subject;
  const governing = effectiveMark(path);
  const facts = [
    formatMeasured(subject),
    files !== undefined && (files || !isLowerBound) && counted(files, "file"),
    subject.remark,
    lastWritten(written),
  ];
  const remark = governing ? explainMark(governing, path) : shownPath(path);
  fill(
    about,
    element(
      "p",
      { class: "clipped" },
      element("b", {}, legible(nameOf(path))),
      element("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    ),
    element("p", { class: `clipped ${governing?.verdict ?? "muted"}`, "data-hint": remark }, remark),
  );
  const own = map.marks.get(path);
  for (const [at, choice] of choices.entries()) {
    choice.ariaPressed = String(own?.verdict === VERDICT_NAMES[at]);
  }
  clear.disabled = !own || Boolean(own.inherited_from);
}

watch(["selection", "zoom"], refresh);
watchMap(["revision"], refresh);
watch(["desktop"], render);
watchMap(["marks"], render);
