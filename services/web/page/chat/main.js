/** The composition root of the map in a chat window. It is the page's chart, with nothing that makes a change. */

import "../map/scan.js";
import { chart } from "../map/chart.js";
import { COLOURINGS, colouringChooser } from "../map/colourings.js";
import { crumbs } from "../map/crumbs.js";
import { GROWTH } from "../map/growth.js";
import { map, watchMap } from "../map/model.js";
import { reveal, zoomOut } from "../map/navigation.js";
import { oldScanWarning, status } from "../map/status.js";
import { legend } from "../map/swatches.js";
import { button, element, part } from "../shell/dom.js";
import { keepFocus } from "../shell/focus.js";
import { offerHints } from "../shell/hints.js";
import { ask } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { update } from "../shell/state.js";
import { followHost } from "./appearance.js";
import { connectThroughHost, disconnect, textOf } from "./data.js";
import { askHost, greetHost, host, onHost, updateHost, watchHost } from "./host.js";
import { selected, verdicts } from "./verdicts.js";

/** The path that the agent gave to `focus`, as it spelled it, until the map has shown it. */
let focused = "";

const placeholder = element("div", { id: "placeholder" });
chart.append(placeholder);

const notice = element("p", { id: "notice", role: "status" }, "The map comes with the agent's answer…");
const resize = button("", "", () => toggleFullScreen().catch(complain), { class: "quiet" });
const colours = colouringChooser(COLOURINGS.filter((colouring) => colouring !== GROWTH));
const stage = element(
  "div",
  { id: "stage", hidden: true },
  element("header", { id: "heading" }, crumbs, colours, resize),
  oldScanWarning,
  chart,
  legend,
  selected,
  verdicts,
  status,
);
part("main").append(notice, stage);

async function toggleFullScreen() {
  const wanted = host.displayMode === "fullscreen" ? "inline" : "fullscreen";
  const { mode } = await askHost("ui/request-display-mode", { mode: wanted });
  updateHost({ displayMode: mode });
}

async function revealFocused() {
  const path = focused;
  if (map.scan && path) {
    focused = "";
    reveal((await ask("describe", { path })).path);
  }
}

watchHost(["displayMode", "availableDisplayModes"], () => {
  resize.hidden = !host.availableDisplayModes.includes("fullscreen");
  resize.textContent = host.displayMode === "fullscreen" ? "Shrink" : "Expand";
});

watchMap(["scan", "failure"], () => {
  const isEmpty = map.scan?.status === "done" && !map.scan.bytes;
  placeholder.textContent = map.failure || (isEmpty ? "Nothing here takes any space." : "Loading…");
  placeholder.hidden = Boolean(map.scan?.bytes);
  revealFocused().catch(complain);
});

addEventListener("keydown", ({ key }) => {
  if (key === "Backspace") {
    zoomOut();
  } else if (key === "Escape") {
    update({ selection: null });
  }
});

// A host may also echo the map's own calls, which have no path, and may send the input after the result.
onHost("ui/notifications/tool-input", (input) => {
  focused = String(input.arguments?.path ?? focused);
  revealFocused().catch(complain);
});
// Nothing is read before the result, since the user may yet decline the call.
onHost("ui/notifications/tool-result", (result) => {
  if (result.isError) {
    notice.textContent = textOf(result);
  } else if (stage.hidden) {
    notice.hidden = true;
    stage.hidden = false;
    connectThroughHost();
  }
});
onHost("ui/notifications/tool-cancelled", () => {
  notice.textContent = "The call was cancelled, so there is no map.";
});
onHost("ui/resource-teardown", disconnect);

offerHints();
keepFocus();
greetHost().then(followHost, complain);
