/**
 * The types and the state of the Tabs panel: the open tabs in sections, and the user's grouping and filter.
 */

import { ask, on } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { createStore, state, watch } from "../shell/state.js";

/** @typedef {"safe" | "review" | "keep"} Verdict */
/** @typedef {Partial<Record<Verdict, number>>} VerdictCounts */
/** @typedef {Record<string, number>} Spared how many tabs a button leaves open, by reason */

/**
 * @typedef {object} TabRow
 * @property {number} id
 * @property {string} browser
 * @property {string} title
 * @property {string} url
 * @property {number | null} last_active
 * @property {string[]} flags
 * @property {string | null} group
 * @property {string | null} hidden_site the hidden site that keeps it from agents
 * @property {boolean} extra whether it is a duplicate, and not the copy to keep
 * @property {{verdict: Verdict, reason: string, author: string} | null} mark
 */

/**
 * @typedef {object} Section
 * @property {string} key
 * @property {string} name
 * @property {number} count
 * @property {VerdictCounts} verdicts
 * @property {number[]} closable
 * @property {Spared} spared
 * @property {TabRow[]} rows
 */

/**
 * The reply to `tab_board`.
 * @typedef {object} TabListing
 * @property {string} by the arrangement that was asked for
 * @property {string[]} browsers
 * @property {string[]} caveats
 * @property {number} total
 * @property {number} matched
 * @property {number} domains
 * @property {VerdictCounts} verdicts
 * @property {number[]} extras
 * @property {Spared} extras_spared
 * @property {number[]} safe
 * @property {Spared} safe_spared
 * @property {[reason: string, count: number][]} safe_because
 * @property {Section[]} sections
 * @property {number} more sections left out
 */

export const PANEL = "tabs";
export const SECTIONS_AT_A_TIME = 60;

export const {
  values: view,
  update: updateView,
  watch: watchView,
} = createStore({
  by: sessionStorage.getItem("tabs-by") ?? "domain",
  query: sessionStorage.getItem("tabs-query") ?? "",
  limit: SECTIONS_AT_A_TIME,
  expanded: /** @type {string[]} */ ([]),
  listing: /** @type {TabListing | null} */ (null),
});

/**
 * Runs `load` whenever tabs change, but only while they are in view: each run questions every browser.
 * @param {() => Promise<void>} load
 */
export function whileInView(load) {
  const refresh = refresher(async () => (state.panel === PANEL ? load() : undefined));
  on("tabs-changed", refresh);
  watch(["panel"], refresh);
  return refresh;
}

const refreshListing = whileInView(async () => {
  const { query, limit, expanded } = view;
  const by = /** @type {"domain" | "duplicate" | "verdict"} */ (view.by);
  const listing = { ...(await ask("tab_board", { by, query, limit, expanded })), by };
  // A page that loads in the background changes nothing here, and should not move what is under the pointer.
  if (JSON.stringify(listing) !== JSON.stringify(view.listing)) {
    updateView({ listing });
  }
});

watchView(["by", "query", "limit", "expanded"], refreshListing);

watchView(["by", "query"], () => {
  sessionStorage.setItem("tabs-by", view.by);
  sessionStorage.setItem("tabs-query", view.query);
});
