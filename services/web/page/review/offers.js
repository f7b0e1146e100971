/** The list of what could go, in groups by how much thought each needs. */

import { reveal } from "../map/navigation.js";
import { button, element, refill } from "../shell/dom.js";
import { counted, formatSize } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { cleanup, forecast, pick, watchCleanup } from "./model.js";
import { CHANGED, pathsOf, pickable, STAYS } from "./picks.js";

/** @type {{badge: "safe" | "review" | "keep", title: string, note: string, has: (offer: View.Offer) => boolean}[]} */
const GROUPS = [
  {
    badge: "safe",
    title: "Safe, and regenerates",
    note: "Its program makes or fetches it again.",
    has: (offer) => offer.recommended,
  },
  {
    badge: "review",
    title: "Your call",
    note: "Select all leaves these out.",
    has: (offer) => !offer.recommended && !offer.obstacle,
  },
  { badge: "keep", title: "Not offered", note: "", has: (offer) => Boolean(offer.obstacle) },
];

export const offerList = element("fieldset", { id: "review-list", class: "groups", onchange: toggle });

/** The offers on screen, as JSON. Drawing the same ones again would lose a click that is under way. */
let drawn = "";

/** @param {{target: HTMLInputElement}} event */
export function toggle({ target: box }) {
  const others = cleanup.picks.filter(({ path }) => path !== box.value);
  const ticked = pickable(cleanup.review).filter(({ path }) => box.checked && path === box.value);
  pick([...others, ...ticked]);
}

/** @param {View.Review} review */
function offerGroups(review) {
  return GROUPS.map(({ badge, title, note, has }) => {
    const members = review.items.filter((offer) => !offer.only_copy && has(offer));
    const heading = element(
      "header",
      {},
      element("span", { class: `badge ${badge}` }, icon(badge)),
      element("h2", {}, title),
      element("span", { class: "muted" }, note),
      groupTotal(review, members),
    );
    const list = element("ul", {}, ...members.map(offerRow));
    return members.length > 0 && element("section", { "aria-label": title }, heading, list);
  });
}

/**
 * Builds a group's count. If the group can be picked, its size is added when the daemon replies.
 * @param {View.Review} review
 * @param {View.Offer[]} members
 */
function groupTotal(review, members) {
  const total = element("span", { class: "figure" }, counted(members.length, "item"));
  if (members.some((offer) => !offer.obstacle)) {
    forecast(review, members).then(
      (selection) => selection && total.append(`, ${formatSize(selection.freed)}`),
    );
  }
  return total;
}

/** @param {View.Offer} offer */
export function offerRow({ path, shown, what, freed, reasons, cautions, obstacle }) {
  const box = element("input", {
    type: "checkbox",
    value: path,
    disabled: Boolean(obstacle),
    "data-key": `tick ${path}`,
  });
  const words = element(
    "span",
    { class: "words" },
    element(
      "span",
      {},
      element("b", {}, shown),
      what && element("span", { class: "muted" }, what),
      element("span", { class: "changed" }),
    ),
    ...(obstacle ? [obstacle] : reasons).map((reason) => element("span", { class: "muted" }, reason)),
    ...(obstacle ? [] : cautions).map((caution) => element("span", { class: "caution" }, caution)),
  );
  return element(
    "li",
    {},
    element("label", {}, box, element("b", { class: "figure" }, formatSize(freed)), words),
    button("Show", "Show it on the map. Changes nothing.", () => reveal(path), {
      class: "quiet muted",
      "data-key": `show ${path}`,
    }),
  );
}

function showOffers() {
  const { review } = cleanup;
  const offers = JSON.stringify(review?.items ?? []);
  if (offers !== drawn) {
    drawn = offers;
    refill(offerList, ...(review ? offerGroups(review) : []));
  }
  showTicks(offerList);
}

/**
 * Brings a list's checkboxes, and the notices beside them, into step with the picks.
 * @param {HTMLFieldSetElement} list
 */
export function showTicks(list) {
  const staying = new Set(cleanup.staying);
  const [ticked, unticked] = [new Set(pathsOf(cleanup.picks)), new Set(pathsOf(cleanup.unticked))];
  for (const box of list.querySelectorAll("input")) {
    box.checked = ticked.has(box.value);
    const notice = unticked.has(box.value) ? CHANGED : staying.has(box.value) ? STAYS : "";
    box.parentElement?.querySelector(".changed")?.replaceChildren(notice);
  }
  list.disabled = Boolean(cleanup.progress);
}

watchCleanup(["review", "picks", "unticked", "staying", "progress"], showOffers);
