/** Puts the map together. With no root on screen, the home screen takes its place. */

import "./remembered.js";
import { homeScreen } from "../home/home.js";
import { button, element, part } from "../shell/dom.js";
import { addPanel } from "../shell/shell.js";
import { state, update, watch } from "../shell/state.js";
import { accounts, inodeWarning } from "./accounts.js";
import { actions, copyBriefing } from "./actions.js";
import { chart } from "./chart.js";
import { heading } from "./heading.js";
import { inspector } from "./inspector.js";
import { map, updateMap, watchMap } from "./model.js";
import { zoomOut } from "./navigation.js";
import { tryAgain } from "./scan.js";
import { searchField, searchInput } from "./search.js";
import { sidebar } from "./sidebar.js";
import { oldScanWarning, status } from "./status.js";
import { legend } from "./swatches.js";

const notice = element("p");
const retry = button("Try again", "Scan it again.", tryAgain);
const placeholder = element("div", { id: "placeholder" }, notice, retry);
chart.append(placeholder);

const charts = element("div", { id: "charts" }, chart, accounts);
const analysis = element(
  "div",
  { id: "analysis" },
  element("div", { id: "stage" }, heading, oldScanWarning, inodeWarning, charts, legend, inspector),
  sidebar,
  status,
);

addPanel({
  id: "map",
  label: "Map",
  hint: "See where the space is.",
  content: element("div", { id: "map" }, homeScreen, analysis),
});
const skip = button(
  "Go to the chart",
  "Move the keyboard's focus to the chart.",
  () => part("#overlay").focus(),
  {
    id: "skip",
  },
);
part("#toolbar").prepend(skip);
part("#actions").append(...actions);
part("#search").append(searchField);

watch(["root"], () => {
  homeScreen.hidden = state.root !== null;
  analysis.hidden = !state.root;
});

watch(["root", "panel"], () => {
  skip.hidden = !state.root || state.panel !== "map";
  searchField.hidden = !state.root || state.panel === "tabs"; // That panel has a filter of its own.
});

watchMap(["scan", "failure"], () => {
  const isEmpty = map.scan?.status === "done" && !map.scan.bytes;
  notice.textContent = map.failure || (isEmpty ? "Nothing here takes any space." : "Starting the scan…");
  placeholder.hidden = Boolean(map.scan?.bytes);
  retry.hidden = !map.failure;
  inspector.hidden = !map.scan;
});

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input:not([type=checkbox]), textarea");
  if (!map.scan || state.panel === "tabs" || document.querySelector("dialog[open]")) {
    return;
  }
  if ((event.ctrlKey || event.metaKey) && event.shiftKey && event.key.toLowerCase() === "c") {
    copyBriefing();
  } else if (isTyping || state.panel !== "map" || document.querySelector(".popover:popover-open")) {
    return;
  } else if (event.key === "/") {
    searchInput.select();
  } else if (event.key === "Backspace") {
    zoomOut();
  } else if (event.key === "Escape") {
    update({ selection: null });
    updateMap({ search: "" });
  } else {
    return;
  }
  event.preventDefault();
});
