/**
 * Lists the batches of tabs closed in the last 30 days, by the user or an agent, each with a Reopen button.
 */

import { button, element, fill } from "../shell/dom.js";
import { counted, formatAge, formatCount, legible } from "../shell/format.js";
import { ask } from "../shell/link.js";
import { reopen } from "./actions.js";
import { keepingFocus } from "./focus.js";
import { whileInView } from "./model.js";

const list = element("ol");

/** @type {Map<number, string>} how far each batch that is reopening has got */
const reopening = new Map();

/** @type {number[]} the batches that show all their tabs */
const expanded = [];

let drawn = "";

export const history = element("aside", { "aria-label": "Closed tabs" }, element("h2", {}, "Closed"), list);

const refresh = whileInView(async () => {
  const { batches } = await ask("closed_batches", { expanded });
  const nothing = "Tabs that you or an agent close through Elbowroom can be reopened here for 30 days.";
  // Drawing the same again would drop the user's selection of an address.
  const wanted = JSON.stringify([batches.map(({ closed_at: at }) => formatAge(at)), batches, [...reopening]]);
  if (wanted !== drawn) {
    drawn = wanted;
    keepingFocus(list, () =>
      fill(
        list,
        ...batches.map(drawBatch),
        batches.length === 0 && element("li", { class: "muted" }, nothing),
      ),
    );
  }
});

/** @param {View.ClosedBatch} batch */
function drawBatch(batch) {
  const who = batch.author === "user" ? "you" : "an agent";
  const rest = batch.tabs - batch.titles.length;
  function expand() {
    expanded.push(batch.id);
    refresh();
  }
  return element(
    "li",
    {},
    element(
      "header",
      {},
      element(
        "p",
        {},
        element("strong", {}, counted(batch.tabs, "tab")),
        element("span", { class: "muted" }, ` by ${who}, ${formatAge(batch.closed_at)} ago`),
      ),
      drawReopenButton(batch),
    ),
    ...batch.titles.map((title, index) => drawPage(title, batch.urls[index], `closed-${batch.id}-${index}`)),
    rest > 0 &&
      button(`Show ${formatCount(rest)} more`, "", expand, { class: "quiet", id: `more-${batch.id}` }),
  );
}

/**
 * Draws a closed tab with its real address. That is the way back if its site redirects the reopened tab.
 * @param {string} title
 * @param {string} url
 * @param {string} id
 */
function drawPage(title, url, id) {
  const link = { id, href: url, target: "_blank", rel: "noreferrer" };
  const text = legible(url).replace(/^https:\/\//, "");
  return element(
    "div",
    { class: "closed-page" },
    title !== url && element("p", { class: "clipped" }, legible(title)),
    element(
      "p",
      { class: "clipped muted", "data-hint": legible(url) },
      /^https?:\/\//i.test(url) ? element("a", link, text) : text,
    ),
  );
}

/** @param {View.ClosedBatch} batch */
function drawReopenButton({ id, tabs, restored }) {
  if (restored === tabs || reopening.has(id)) {
    return element("span", { class: "muted" }, reopening.get(id) ?? "Reopened");
  }
  /** @param {string} progress */
  function show(progress) {
    reopening.set(id, progress);
    refresh();
  }
  async function undo() {
    if (reopening.has(id)) {
      return;
    }
    show("Reopening…");
    await reopen(id, show);
    reopening.delete(id);
    refresh();
  }
  const label = restored ? `Reopen ${formatCount(tabs - restored)}` : "Reopen";
  return button(label, "Puts them back where they were, asleep.", undo, { id: `reopen-${id}` });
}
