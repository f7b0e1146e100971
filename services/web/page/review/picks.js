/** Pure functions on the user's picks from a cleanup review. */

export const CHANGED = "changed since you picked it";
export const STAYS = "stays, as the last copy";

/**
 * Splits picks into those that a review offers exactly as they were picked, and the rest.
 * @param {View.Offer[]} picks
 * @param {View.Review} review
 */
export function comparePicks(picks, review) {
  const states = new Map(pickable(review).map(({ path, state }) => [path, state]));
  /** @param {View.Offer} pick */
  const isUnchanged = ({ path, state }) => states.has(path) && states.get(path) === state;
  return { unchanged: picks.filter(isUnchanged), changed: picks.filter((pick) => !isUnchanged(pick)) };
}

/**
 * Returns the offers that the user may tick.
 * @param {View.Review | null} review
 */
export function pickable(review) {
  return review?.items.filter((offer) => !offer.obstacle) ?? [];
}

/** @param {{path: string}[]} items */
export function pathsOf(items) {
  return items.map(({ path }) => path);
}
