/** The list of what only its owner's command may remove. The user copies the command, and runs it. */

import { button, element, refill } from "../shell/dom.js";
import { counted, formatSize } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { complain, notify } from "../shell/notices.js";
import { cleanup, watchCleanup } from "./model.js";

const TITLE = "By their own command";

export const managedList = element("div", { id: "review-managed", class: "groups", hidden: true });

/** The items on screen, as JSON. Drawing the same ones again would lose a click that is under way. */
let drawn = "";

/** @param {View.ManagedOffer[]} items */
function section(items) {
  const freed = items.reduce((sum, item) => sum + item.freed, 0);
  const heading = element(
    "header",
    {},
    element("span", { class: "badge review" }, icon("review")),
    element("h2", {}, TITLE),
    element("span", { class: "muted" }, "Elbowroom neither removes these nor runs the command."),
    element("span", { class: "figure" }, `${counted(items.length, "item")}, about ${formatSize(freed)}`),
  );
  return element("section", { "aria-label": TITLE }, heading, element("ul", {}, ...items.map(row)));
}

/** @param {View.ManagedOffer} item */
function row({ shown, what, freed, command, reasons, cautions }) {
  const words = element(
    "span",
    { class: "words" },
    element("span", {}, element("b", {}, shown), element("span", { class: "muted" }, what)),
    element("code", {}, command),
    ...reasons.map((reason) => element("span", { class: "muted" }, reason)),
    ...cautions.map((caution) => element("span", { class: "caution" }, caution)),
  );
  const copy = () =>
    navigator.clipboard.writeText(command).then(() => notify("Copied the command."), complain);
  return element(
    "li",
    {},
    element("div", {}, element("b", { class: "figure" }, formatSize(freed)), words),
    button("Copy", "Copy the command. Runs nothing.", copy, {
      class: "quiet muted",
      "data-key": `copy ${command}`,
    }),
  );
}

watchCleanup(["review"], () => {
  const items = cleanup.review?.managed ?? [];
  if (JSON.stringify(items) !== drawn) {
    drawn = JSON.stringify(items);
    refill(managedList, section(items));
    managedList.hidden = !items.length;
  }
});
