/** The bar above the chart: the Home button, the breadcrumbs, and the choice of chart and colours. */

import { button, element } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { ask } from "../shell/link.js";
import { complain } from "../shell/notices.js";
import { COLOURINGS, colouringChooser } from "./colourings.js";
import { crumbs } from "./crumbs.js";
import { map, updateMap, watchMap } from "./model.js";

const homeHint = "Choose something else to scan. The marks stay.";
const home = button([icon("home"), "Home"], homeHint, () => ask("go_home").catch(complain), {
  class: "quiet",
});

const charts = element(
  "div",
  { class: "segments" },
  chartButton("treemap", "Treemap", "Show sizes as areas."),
  chartButton("sunburst", "Sunburst", "Show sizes as angles, with a ring for each level."),
);

export const heading = element(
  "header",
  { id: "heading" },
  home,
  crumbs,
  charts,
  colouringChooser(COLOURINGS),
);

/**
 * @param {"treemap" | "sunburst"} chart
 * @param {string} label
 * @param {string} hint
 */
function chartButton(chart, label, hint) {
  const content = [icon(chart), element("span", {}, label)];
  const choice = button(content, `${label}. ${hint}`, () => updateMap({ chart }));
  choice.ariaLabel = label;
  watchMap(["chart"], () => {
    choice.ariaPressed = String(map.chart === chart);
  });
  return choice;
}
