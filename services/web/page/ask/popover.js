/** The "Ask Claude" popover, which walks the user through connecting an agent that marks the map. */

import { copyText } from "../shell/clipboard.js";
import { button, element, refill } from "../shell/dom.js";
import { ask, exactly } from "../shell/link.js";
import { addPopover } from "../shell/shell.js";
import { state, watch } from "../shell/state.js";
import { PANEL as TABS_PANEL, view as tabsView } from "../tabs/model.js";

const POLL_MILLISECONDS = 500;

const DISK_WORDING = {
  title: "Let Claude mark what can go",
  lastStep: "Paste this, and watch the map",
  prompt:
    "Use the elbowroom MCP server to find what I can delete. Start with overview, " +
    "and mark each finding on my map with annotate. Delete nothing yourself.",
  otherwise: "Or paste the map into any chat.",
  briefing: "Copies the folder in view as a short text tree, with its names and sizes.",
};
const TABS_WORDING = {
  title: "Let Claude mark which tabs can go",
  lastStep: "Paste this, and watch your tabs",
  prompt:
    "Use the elbowroom MCP server to go through my open tabs. Start with tabs_list by domain, " +
    "and mark tabs safe, review or keep with annotate. Close nothing yourself.",
  otherwise: "Or paste your tabs into any chat.",
  briefing: "Copies the tabs that match the filter, without hidden sites or the secrets in addresses.",
};

const title = element("h2");
const lastStep = element("span");
const prompt = element("blockquote");
const plan = element("div");
const outcome = element("p", { id: "ask-outcome", role: "status" });
const reconnect = element("p", { class: "muted" });
const failure = element("pre", { class: "error", hidden: true });
const otherwise = element("p", { class: "muted" });
const copyBriefing = button("Copy briefing", "", () => copyText(briefing(), "Briefing copied."));

function briefing() {
  return state.panel === TABS_PANEL
    ? ask("tab_briefing", { query: tabsView.query })
    : ask("briefing", { path: exactly(state.zoom) });
}

/**
 * @param {string} text
 * @param {string} confirmation
 */
function copy(text, confirmation) {
  return copyText(Promise.resolve({ text }), confirmation);
}

/** @param {Error | null} error */
function showFailure(error) {
  failure.textContent = error?.message ?? "";
  failure.hidden = !error;
}

/** @param {string} text */
function showOutcome(text, connected = false) {
  outcome.textContent = text;
  outcome.classList.toggle("connected", connected);
}

/** @returns {Promise<void>} */
function loadPlan() {
  return ask("setup_plan").then(showPlan, (error) => {
    showOutcome("");
    showFailure(error);
  });
}

/** @param {View.Setup} current */
function showPlan({
  state: lines,
  connected,
  registered,
  running,
  preview,
  by_hand: byHand,
  reconnect: advice,
}) {
  if (running) {
    showOutcome("Setting up…");
    refill(plan);
    setTimeout(loadPlan, POLL_MILLISECONDS);
    return;
  }
  const apply = button(
    registered ? "Update the skill" : "Set up",
    "Does exactly what is listed above.",
    setUp,
    {
      class: "primary",
      "data-key": "set up",
    },
  );

  async function setUp() {
    apply.disabled = true;
    showFailure(null);
    showOutcome("Setting up…");
    await ask("set_up", { preview }).catch(showFailure);
    await loadPlan();
  }

  reconnect.textContent = advice;
  const remark = connected ? "" : " The skill, which tells Claude how to use it, is not this release's.";
  showOutcome(registered ? `Connected.${remark}` : "Not connected yet.", registered);
  refill(
    plan,
    element("p", { class: "muted" }, lines.join("\n")),
    preview !== "" && element("pre", {}, preview),
    preview !== "" && apply,
    byHand !== "" && element("p", {}, "Run this in a terminal that has Claude Code:"),
    byHand !== "" && element("pre", {}, byHand),
    byHand !== "" && button("Copy command", "", () => copy(byHand, "Command copied.")),
  );
}

/**
 * @param {string | Node} heading
 * @param {Node[]} content
 */
function step(heading, ...content) {
  return element("li", {}, element("h3", {}, heading), ...content);
}

addPopover({
  id: "ask",
  label: "Ask Claude",
  hint: "Connect an agent, which then marks what can go. Looking changes nothing.",
  content: element(
    "div",
    {},
    title,
    element(
      "ol",
      {},
      step("Connect Claude Code", outcome, plan, failure),
      step("Run claude in a terminal", reconnect),
      step(
        lastStep,
        prompt,
        button("Copy prompt", "", () => copy(prompt.textContent ?? "", "Prompt copied.")),
      ),
    ),
    element("footer", {}, otherwise, copyBriefing),
  ),
  onShow() {
    showFailure(null);
    showOutcome("Checking…");
    loadPlan();
  },
});

watch(["panel", "root"], () => {
  const wording = state.panel === TABS_PANEL ? TABS_WORDING : DISK_WORDING;
  title.textContent = wording.title;
  lastStep.textContent = wording.lastStep;
  prompt.textContent = wording.prompt;
  otherwise.textContent = wording.otherwise;
  copyBriefing.dataset.hint = wording.briefing;
  copyBriefing.disabled = wording === DISK_WORDING && !state.root;
});
