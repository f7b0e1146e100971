/**
 * Draws one section of the tab list: a domain, a set of duplicates, or the tabs that share a verdict and
 * reason.
 */

import { button, element } from "../shell/dom.js";
import { counted, formatAge, formatCount, legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { closeTab, closeTabs, mark, showTab } from "./actions.js";
import { clipTab } from "./clipping.js";
import { hideButton } from "./hiding.js";
import { select, updateView, view } from "./model.js";

/** @typedef {import("./model.js").Verdict} Verdict */

/** @type {Verdict[]} */
const VERDICTS = ["safe", "review", "keep"];

/**
 * Builds a badge and a count for each verdict that some tab has.
 * @param {Record<string, number>} verdicts
 */
export function verdictCounts(verdicts) {
  const counts = VERDICTS.filter((verdict) => verdicts[verdict]).map((verdict) =>
    element("span", {}, badge(verdict), `${formatCount(verdicts[verdict] ?? 0)} ${verdict}`),
  );
  return element("span", { class: "verdict-counts muted" }, ...counts);
}

/**
 * @param {View.TabSection} section
 * @param {View.TabBoard} board
 */
export function drawSection(section, board) {
  const { key, name, count, verdicts, ids, closable, closing, rows } = section;
  const copies = counted(closable.length, "extra copy", "extra copies");
  const share = closable.length < count ? `${formatCount(closable.length)} of ${formatCount(count)}` : "all";
  const expand = () => updateView({ expanded: [...view.expanded, key] });
  return element(
    "article",
    { "aria-label": name },
    element(
      "header",
      {},
      selectBox(ids, `select-${key}`, "Select all"),
      element("h3", { class: board.by === "verdict" ? "" : "clipped" }, legible(name)),
      element("span", { class: "figure muted" }, counted(count, "tab")),
      verdictCounts(verdicts),
      board.by === "domain" && hideButton(section),
      count > 1 &&
        closable.length > 0 &&
        button(
          board.by === "duplicate" ? `Close ${copies}` : `Close ${share}`,
          "You can reopen them for 30 days.",
          () => closeTabs(closable, closing, board.by === "duplicate"),
          { class: "quiet", id: `close-${key}` },
        ),
    ),
    element("ul", {}, ...rows.map((row) => drawRow(row, board))),
    count > rows.length &&
      button(`Show ${formatCount(count - rows.length)} more`, "", expand, {
        class: "quiet more",
        id: `more-${key}`,
      }),
  );
}

/**
 * @param {View.TabRow} row
 * @param {View.TabBoard} board
 */
function drawRow(row, { by, browsers }) {
  const flags = [
    ...row.flags,
    row.hidden_site && "hidden from agents",
    row.extra && "copy",
    row.group && legible(row.group),
    browsers.length > 1 && row.browser,
  ];
  const reason = row.mark?.author === "user" ? "Marked by you" : row.mark?.reason;
  const age = row.last_active ? `Last used ${formatAge(row.last_active)} ago` : "The browser does not say";
  return element(
    "li",
    { "data-verdict": row.mark?.verdict, "data-asleep": row.flags.includes("asleep") },
    selectBox([row.id], `select-tab-${row.id}`, "Select"),
    row.mark ? badge(row.mark.verdict) : element("span", { class: "badge unmarked" }),
    button(
      [
        element("span", { class: "clipped", "data-hint": row.title }, row.title),
        element("span", { class: "clipped muted", "data-hint": row.url }, row.url.replace(/^https:\/\//, "")),
      ],
      "",
      () => showTab(row.id),
      { class: "page", id: `show-tab-${row.id}`, "aria-label": `Go to ${row.title}` },
    ),
    by !== "verdict" && reason ? element("p", { class: "reason", "data-hint": reason }, reason) : null,
    ...flags.map((flag) => (flag ? element("span", { class: "flag clipped" }, flag) : null)),
    element("span", { class: "age figure muted", "data-hint": age }, formatAge(row.last_active ?? 0)),
    element(
      "span",
      { class: "actions" },
      markButton(row, "safe", "Mark it safe to close. Closes nothing."),
      markButton(row, "keep", "Keep it: no agent can then close it or change this mark."),
      button(icon("clip"), "Clip it: save the page as a note in your vault.", () => clipTab(row.id), {
        class: "quiet",
        id: `clip-tab-${row.id}`,
        "aria-label": "Clip",
      }),
      button(icon("close"), "Close it. You can reopen it for 30 days.", () => closeTab(row), {
        class: "quiet",
        id: `close-tab-${row.id}`,
        "aria-label": "Close",
        disabled: isMarkedByUser(row, "keep"),
      }),
    ),
  );
}

/**
 * Builds the box that selects some tabs.
 * @param {number[]} ids
 * @param {string} id
 * @param {string} label
 */
function selectBox(ids, id, label) {
  const { length: count } = ids.filter((one) => view.selected.has(one));
  const onchange = () => select(ids, count < ids.length);
  const box = element("input", { type: "checkbox", id, "aria-label": label, onchange });
  box.checked = count === ids.length;
  box.indeterminate = count > 0 && count < ids.length;
  return box;
}

/**
 * @param {View.TabRow} row
 * @param {Verdict} verdict
 * @param {string} hint
 */
function markButton(row, verdict, hint) {
  const pressed = isMarkedByUser(row, verdict);
  return button(
    icon(verdict),
    pressed ? "Clear your mark." : hint,
    () => mark(row.id, pressed ? null : verdict),
    {
      class: "quiet",
      id: `${verdict}-tab-${row.id}`,
      "aria-label": `Mark ${verdict}`,
      "aria-pressed": pressed,
    },
  );
}

/**
 * @param {View.TabRow} row
 * @param {Verdict} verdict
 */
function isMarkedByUser(row, verdict) {
  return row.mark?.author === "user" && row.mark.verdict === verdict;
}

/** @param {Verdict} verdict */
function badge(verdict) {
  return element("span", { class: `badge ${verdict}`, role: "img", "aria-label": verdict }, icon(verdict));
}
