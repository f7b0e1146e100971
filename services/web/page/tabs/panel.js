/** The Tabs panel: the open tabs, their verdicts, and the tabs that have been closed. */

import { copyText } from "../shell/clipboard.js";
import { button, element, fill, part } from "../shell/dom.js";
import { counted, formatCount } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask } from "../shell/link.js";
import { addPanel } from "../shell/shell.js";
import { state, watch } from "../shell/state.js";
import { closeSafe, closeTabs } from "./actions.js";
import { clipBar } from "./clipping.js";
import { keepingFocus } from "./focus.js";
import { hiddenSitesButton } from "./hiding.js";
import { history } from "./history.js";
import { PANEL, SECTIONS_AT_A_TIME, updateView, view, watchView } from "./model.js";
import { drawSection, verdictCounts } from "./sections.js";
import { vaultButton } from "./vault.js";

/** @typedef {import("./model.js").Arrangement} Arrangement */

/** @type {Record<Arrangement, {label: string, hint: string, empty: string}>} */
const ARRANGEMENTS = {
  domain: { label: "Domains", hint: "The site with the most tabs comes first.", empty: "No tabs are open." },
  duplicate: {
    label: "Duplicates",
    hint: "Pages that are open more than once. The copy to keep comes first.",
    empty: "No page is open twice.",
  },
  verdict: {
    label: "Verdicts",
    hint: "Marked tabs, under the reason given.",
    empty: "No tab has a verdict yet. Ask your agent to go through your tabs and mark them.",
  },
};

const summary = element("div", { class: "summary" });
const actions = element("div", { class: "actions" });
const sections = element("div", { class: "sections" });

const filter = element("input", {
  type: "search",
  placeholder: "Filter by title or address",
  "aria-label": "Filter tabs",
  value: view.query,
  oninput: () => changeView({ query: filter.value }),
});

const choices = Object.entries(ARRANGEMENTS).map(([by, { label, hint }]) => {
  const choice = button(label, hint, () => changeView({ by: /** @type {Arrangement} */ (by) }));
  watchView(["by"], () => {
    choice.ariaPressed = String(view.by === by);
  });
  return choice;
});

const controls = element(
  "div",
  { class: "controls" },
  element("div", { class: "segments" }, ...choices),
  filter,
  hiddenSitesButton(),
  vaultButton(),
  actions,
);

/**
 * Changes the grouping or the filter, and returns to the top of the list.
 * @param {{by?: Arrangement, query?: string}} choice
 */
function changeView(choice) {
  updateView({ ...choice, limit: SECTIONS_AT_A_TIME, expanded: [], selected: new Set() });
  sections.scrollTop = 0;
}

/** @param {View.TabBoard} board */
function drawSummary({ browsers, total, matched, domains, verdicts }) {
  const headline = (matched < total ? `${formatCount(matched)} of ` : "") + counted(total, "tab");
  fill(
    summary,
    element("h1", {}, headline),
    element("span", { class: "muted" }, `on ${counted(domains, "domain")}, in ${browsers.join(", ")}`),
    verdictCounts(verdicts),
  );
}

/** @param {View.TabBoard} board */
function drawActions(board) {
  const { by, extras, extras_closing: question, safe } = board;
  const copies = `Close ${counted(extras.length, "extra copy", "extra copies")}`;
  fill(
    actions,
    by === "duplicate" &&
      extras.length > 0 &&
      button(copies, "Leaves one copy of each page. Asks first.", () => closeTabs(extras, question, true), {
        id: "close-copies",
      }),
    button(
      `Close the safe ones (${formatCount(safe.length)})`,
      "Asks first. You can reopen them for 30 days.",
      () => closeSafe(board),
      { class: "primary", id: "close-safe", disabled: safe.length === 0 },
    ),
  );
}

/** @param {View.TabBoard} board */
function drawSections(board) {
  const empty = board.total > 0 && board.matched === 0 ? "No tab matches." : ARRANGEMENTS[board.by].empty;
  const showMore = () => updateView({ limit: view.limit + SECTIONS_AT_A_TIME });
  fill(
    sections,
    ...board.caveats.map((caveat) => element("p", { class: "caveat" }, caveat)),
    ...board.sections.map((section) => drawSection(section, board)),
    board.sections.length === 0 && element("p", { class: "empty muted" }, empty),
    board.more > 0 &&
      button(`Show more (${formatCount(board.more)} left)`, "", showMore, { id: "more-tabs" }),
  );
}

/**
 * @param {string} title
 * @param {string[]} caveats
 */
function drawNoTabs(title, caveats) {
  // The daemon's sentences put commands between backticks.
  const withCommands = (/** @type {string} */ sentence) =>
    sentence.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  const causes = caveats.map((caveat) => element("p", { class: "muted" }, ...withCommands(caveat)));
  const headline = element("h2", {}, title);
  fill(
    sections,
    element("div", { class: "empty" }, headline, ...causes, element("p", {}, hiddenSitesButton())),
  );
}

function draw() {
  const { board } = view;
  summary.hidden = !board?.browsers.length;
  controls.hidden = summary.hidden;
  if (board?.browsers.length) {
    drawSummary(board);
    drawActions(board);
    drawSections(board);
  } else if (board) {
    drawNoTabs("No browser is connected", board.caveats);
  } else if (view.failure) {
    drawNoTabs("The tabs cannot be listed", [view.failure]);
  }
}

const openTabs = element("div", { class: "open" }, summary, controls, sections, clipBar);

watchView(["board", "failure", "selected"], () => keepingFocus(openTabs, draw));

function copyBriefing() {
  return copyText(ask("tab_briefing", { query: view.query }), "Copied the briefing of your tabs.");
}

const briefingHint = "Copy the tabs that match the filter as an agent sees them, to paste to any AI.";
const briefing = button([icon("copy"), "Copy briefing"], briefingHint, copyBriefing);
part("#actions").append(briefing);
watch(["panel"], () => {
  briefing.hidden = state.panel !== PANEL;
});

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  if (event.key === "/" && state.panel === PANEL && !isTyping && !document.querySelector("dialog")) {
    event.preventDefault();
    filter.select();
  }
});

addPanel({
  id: PANEL,
  label: "Tabs",
  hint: "Your browsers' tabs, and the verdicts on them. Looking wakes none.",
  content: element("div", { id: "tabs" }, openTabs, history),
});
