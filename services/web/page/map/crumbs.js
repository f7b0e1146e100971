/** The breadcrumbs, which lead from the root to the zoomed folder. */

import { button, element, refill } from "../shell/dom.js";
import { legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { abbreviated, join, namesBelow } from "../shell/paths.js";
import { unlessPressed } from "../shell/press.js";
import { state, watch } from "../shell/state.js";
import { map, watchMap } from "./model.js";
import { zoomTo } from "./navigation.js";

export const crumbs = element("nav", { id: "crumbs", "aria-label": "Breadcrumbs" });

function showCrumbs() {
  let path = map.scan?.path ?? "";
  const steps = [{ path, name: abbreviated(state.root ?? "", state.home) }];
  for (const name of path ? namesBelow(path, state.zoom) : []) {
    path = join(path, name);
    steps.push({ path, name });
  }
  const parts = steps.flatMap(({ path, name }, at) => {
    const label = element("span", { class: "clipped" }, legible(name));
    const attributes = { class: "quiet", "aria-current": at === steps.length - 1, "data-key": `crumb ${at}` };
    return [icon("chevron"), button(label, `Zoom to ${legible(path)}`, () => zoomTo(path), attributes)];
  });
  refill(crumbs, ...parts);
  crumbs.scrollLeft = crumbs.scrollWidth;
  document.title = state.root ? `${legible(steps[steps.length - 1].name)} · Elbowroom` : "Elbowroom";
}

watch(["zoom", "root"], showCrumbs);
watchMap(["revision"], () => unlessPressed(crumbs, showCrumbs));
