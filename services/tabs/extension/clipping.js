/** Passes the popup's Clip button on to the hub, and the hub's answer back. */

import { openTabs } from "./tabs.js";

// Longer than the hub waits for a page to load and answer.
const ANSWER_MS = 60000;

/** @typedef {{text?: string, error?: string}} Outcome */

/** @type {Map<number, (outcome: Outcome) => void>} */
const waiting = new Map();

/**
 * Asks the hub to clip a tab, and returns what came of it.
 * @param {import("./link.js").Link} link
 * @param {number} tabId
 * @returns {Promise<Outcome>}
 */
export async function requestClip(link, tabId) {
  const [key] = [...(await openTabs())].find(([, tab]) => tab.id === tabId) ?? [];
  if (key === undefined) {
    return { error: "Tabs of private and pop-up windows cannot be clipped." };
  }
  if (waiting.has(key)) {
    return { error: "This tab is being clipped already." };
  }
  if (!link.tell({ type: "clip", key })) {
    return { error: "Elbowroom is not connected. Run “elbowroom open” to start it." };
  }
  const outcome = await new Promise((resolve) => {
    waiting.set(key, resolve);
    setTimeout(resolve, ANSWER_MS, { error: "Elbowroom did not answer." });
  });
  waiting.delete(key);
  return outcome;
}

/**
 * Receives the hub's report of a clip.
 * @param {{key: number} & Outcome} report
 */
export async function clipped({ key, ...outcome }) {
  waiting.get(key)?.(outcome);
  return {};
}
