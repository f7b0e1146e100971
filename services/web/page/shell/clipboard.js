/** Copies a reply's text. */

import { complain, notify } from "./notices.js";

/**
 * Copies the text of a reply that is still to come, and says so. Call it during the click itself, which is
 * the only time that Safari allows a write.
 * @param {Promise<{text: string}>} reply
 * @param {string} confirmation
 */
export async function copyText(reply, confirmation) {
  const content = reply.then(({ text }) => new Blob([text], { type: "text/plain" }));
  try {
    await Promise.all([content, navigator.clipboard.write([new ClipboardItem({ "text/plain": content })])]);
    notify(confirmation);
  } catch (error) {
    complain(/** @type {Error} */ (error));
  }
}
