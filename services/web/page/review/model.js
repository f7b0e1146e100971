/** The state that the Clean up panel's modules share, and the requests that keep it current. */

import { ask, Disconnected, on, onAnyRoot } from "../shell/link.js";
import { refresher } from "../shell/refresh.js";
import { createStore, state, watch } from "../shell/state.js";
import { comparePicks, pathsOf } from "./picks.js";

/** How often to ask whether the scan is outdated: half the age at which the daemon says that it is. */
const AGE_CHECK_MILLISECONDS = 5 * 60 * 1000;

export const {
  values: cleanup,
  update: updateCleanup,
  watch: watchCleanup,
} = createStore({
  /** Which list is in view: "offers", "duplicates" or "history". */
  list: "offers",
  review: /** @type {View.Review | null} */ (null),
  /** The daemon's error message, if it refused to give a review. */
  refusal: "",
  /** What the daemon is doing, while the list is being made. */
  waiting: "",
  /** The ticked offers, each as it was when the user ticked it. */
  picks: /** @type {View.Offer[]} */ ([]),
  /** The offers that lost their tick because they changed. */
  unticked: /** @type {View.Offer[]} */ ([]),
  /** The picks in the daemon's words, such as "2 items (1.50 GiB)", or "" until it has answered. */
  amount: "",
  /** The paths of the picks that would stay, since one copy always does. */
  staying: /** @type {string[]} */ ([]),
  /** What a removal or a restore is doing, while one runs. */
  progress: "",
  /** Whether the user has asked the running removal or restore to stop. */
  stopping: false,
});

/** Fetches the cleanup list again, unless the panel is hidden or a removal is running. */
export const refreshReview = refresher(async () => {
  const { root } = state;
  if (!root || state.panel !== "review" || cleanup.progress) {
    return;
  }
  try {
    const wanted = { duplicates: true, picked: cleanup.picks.map((offer) => offer.state) };
    const review = await ask("reclaimable", wanted, (waiting) => updateCleanup({ waiting }));
    // A list that comes during a removal would report the removed items as changed picks.
    if (root === state.root && !cleanup.progress) {
      applyReview(review);
    }
  } catch (error) {
    if (root === state.root && !(error instanceof Disconnected)) {
      updateCleanup({ review: null, refusal: /** @type {Error} */ (error).message });
    }
  }
});

/**
 * Shows a new review, and unticks the picks that have changed in it.
 * @param {View.Review} review
 */
function applyReview(review) {
  const { unchanged, changed } = comparePicks(cleanup.picks, review);
  updateCleanup({ review, refusal: "" });
  if (changed.length) {
    updateCleanup({ picks: unchanged, amount: "", unticked: [...cleanup.unticked, ...changed] });
  }
}

/**
 * Replaces the picks. To tick a changed item again is to accept it as it is.
 * @param {View.Offer[]} picks
 */
export function pick(picks) {
  const paths = new Set(pathsOf(picks));
  const unticked = cleanup.unticked.filter(({ path }) => !paths.has(path));
  updateCleanup({ picks, amount: "", staying: [], unticked });
}

export function clearPicks() {
  updateCleanup({ picks: [], amount: "", staying: [], unticked: [] });
}

/**
 * Asks what removing these offers would do. Only the daemon knows of the hard links and copies among them.
 * @param {View.Review} review
 * @param {View.Offer[]} offers
 */
export function forecast({ plan }, offers) {
  return ask("selection", { plan, paths: pathsOf(offers) }).catch(() => null);
}

const refreshTotal = refresher(async () => {
  const { review, picks } = cleanup;
  if (review && picks.length) {
    const selection = await forecast(review, picks);
    if (selection && picks === cleanup.picks) {
      updateCleanup({ amount: selection.amount, staying: selection.staying });
    }
  }
});

watchCleanup(["picks", "review"], refreshTotal);
watchCleanup(["progress"], refreshReview);
watch(["root"], () => {
  updateCleanup({ list: "offers", review: null, refusal: "" });
  clearPicks();
});
watch(["root", "panel"], refreshReview);
onAnyRoot("marks-changed", refreshReview);
on("tree-changed", refreshReview);
// No event says that a scan has grown old, or that a program has started.
addEventListener("focus", refreshReview);
setInterval(() => document.hidden || cleanup.review?.outdated || refreshReview(), AGE_CHECK_MILLISECONDS);
