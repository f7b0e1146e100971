/** The extension's entry point. It stays connected to the daemon's tab hub, and routes the hub's requests. */

import { api } from "./browser.js";
import { clipped, requestClip } from "./clipping.js";
import { close } from "./closing.js";
import { group } from "./grouping.js";
import { Link } from "./link.js";
import { read } from "./reading.js";
import { restore, settle } from "./restoring.js";
import { list, show, trackReplacedTab } from "./tabs.js";
import { load, unsuspend } from "./waking.js";

// Both browsers stop an idle background after 30 s, and any call to their API counts as activity.
const KEEP_AWAKE_MS = 20000;
const ANNOUNCE_MS = 1000;
// Some pages change their title every second, and each announcement has every tab listed again.
const RETITLE_MS = 3000;

const ANNOUNCED = ["url", "status", "pinned", "audible", "hidden", "groupId", "discarded", "frozen"];

const link = new Link({ list, read, load, unsuspend, close, settle, restore, group, show, clipped });

/** @type {ReturnType<typeof setTimeout> | undefined} */
let announcement;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retitling;

function announceSoon() {
  if (announcement !== undefined) {
    return;
  }
  announcement = setTimeout(() => {
    announcement = undefined;
    link.tell({ type: "changed" });
  }, ANNOUNCE_MS);
}

function announceTitleSoon() {
  if (retitling !== undefined) {
    return;
  }
  retitling = setTimeout(() => {
    retitling = undefined;
    announceSoon();
  }, RETITLE_MS);
}

api.tabs.onReplaced?.addListener(trackReplacedTab);
api.tabGroups?.onUpdated.addListener(announceSoon);
api.tabs.onCreated.addListener(announceSoon);
api.tabs.onRemoved.addListener(announceSoon);
api.tabs.onActivated.addListener(announceSoon);
api.tabs.onUpdated.addListener((_, change) => {
  if (ANNOUNCED.some((property) => property in change)) {
    announceSoon();
  } else if ("title" in change) {
    announceTitleSoon();
  }
});

api.storage.local.onChanged.addListener((changes) => {
  if ("typed" in changes) {
    link.reconnect();
  }
});

api.runtime.onMessage.addListener((message, _sender, respond) => {
  if (message.type === "clip") {
    requestClip(link, message.tabId).then(respond);
    return true; // The answer comes later.
  }
  respond(link.status);
  return false;
});

// Having a listener is what makes the browser start this script: at launch, and if it was stopped.
api.runtime.onStartup.addListener(() => undefined);
api.alarms.onAlarm.addListener(() => undefined);
api.alarms.create("reconnect", { periodInMinutes: 0.5 });
setInterval(() => api.runtime.getPlatformInfo(), KEEP_AWAKE_MS);

link.keepConnected();
