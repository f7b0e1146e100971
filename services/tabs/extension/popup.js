/** The toolbar popup. It shows the link's state, clips the page, and asks for leave to read pages. */

import { api } from "./browser.js";
import { element, showStatus } from "./status.js";

const EVERY_SITE = { origins: ["<all_urls>"] };

showStatus();
element("options").addEventListener("click", () => api.runtime.openOptionsPage());
element("clip").addEventListener("click", clipActiveTab);

async function clipActiveTab() {
  element("clip").disabled = true;
  element("clipped").textContent = "Clipping…";
  const [tab] = await api.tabs.query({ active: true, currentWindow: true });
  /** @type {import("./clipping.js").Outcome} */
  const { text, error } = await api.runtime.sendMessage({ type: "clip", tabId: tab.id });
  element("clipped").textContent = error ?? text ?? "";
  element("clip").disabled = false;
}

// Either browser lets the user withhold this, and then no page can be read.
element("grant").hidden = await api.permissions.contains(EVERY_SITE);
element("grant").addEventListener("click", async () => {
  element("grant").hidden = await api.permissions.request(EVERY_SITE);
});
