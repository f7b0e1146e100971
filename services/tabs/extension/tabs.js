/** Lists, finds and shows tabs. The hub knows each by a key: its first id, which a discard does not change. */

import { api, isFirefox } from "./browser.js";

// A data: URL can be megabytes long. The hub will not close a tab whose address it has only in part.
const MAX_URL_LENGTH = 32768;
const MAX_TITLE_LENGTH = 4096;

// Not every change fires `onUpdated`, but asking often would slow the pages that are loading.
const POLL_MS = 500;

/** @typedef {chrome.tabs.Tab & {id: number, hidden?: boolean, cookieStoreId?: string}} Tab */
/** @typedef {{key: number, url: string}} Target a tab, and the page on which the hub last saw it */

/** @type {Promise<Record<number, number>>} the key of each tab whose id has changed */
const keys = api.storage.session.get("keys").then((stored) => /** @type {any} */ (stored.keys) ?? {});

/**
 * Keeps a tab's key when the browser gives it a new id.
 * @param {number} newId
 * @param {number} oldId
 */
export async function trackReplacedTab(newId, oldId) {
  const known = await keys;
  known[newId] = known[oldId] ?? oldId;
  delete known[oldId];
  await api.storage.session.set({ keys: known });
}

/** Returns every tab of every ordinary window, by key. Tabs of private windows are left out. */
export async function openTabs() {
  const windows = await api.windows.getAll({ windowTypes: ["normal"] });
  // Zen answers a query without a window for the focused one only.
  const lists = await Promise.all(windows.map(({ id }) => api.tabs.query({ windowId: id })));
  const known = await keys;
  const tabs = /** @type {Tab[]} */ (lists.flat()).filter((tab) => !tab.incognito);
  return new Map(tabs.map((tab) => [known[tab.id] ?? tab.id, tab]));
}

/** Returns the open tabs, their groups and the current window, as the hub receives them. */
export async function list() {
  const [tabs, groups, focused] = await Promise.all([
    openTabs(),
    api.tabGroups?.query({}) ?? [],
    api.windows.getLastFocused({ windowTypes: ["normal"] }).catch(() => undefined),
  ]);
  const records = Array.from(tabs, ([key, tab]) => describe(key, tab));
  const used = new Set(records.map((record) => record.group));
  return {
    tabs: records,
    groups: groups
      .filter(({ id }) => used.has(id))
      .map(({ id, title, color, collapsed }) => ({ id, title, color, collapsed })),
    currentWindow: currentWindow([...tabs.values()], focused?.id),
  };
}

/**
 * Returns the focused window's id, or the last used one's if the focus is on a window that is not listed: a
 * private one, or in Firefox a pop-up.
 * @param {Tab[]} tabs
 * @param {number | undefined} focused
 */
function currentWindow(tabs, focused) {
  const latestFirst = tabs
    .filter((tab) => tab.active)
    .sort((one, other) => (other.lastAccessed ?? 0) - (one.lastAccessed ?? 0));
  return (latestFirst.find((tab) => tab.windowId === focused) ?? latestFirst[0])?.windowId;
}

/**
 * Returns a tab's record for the hub. False flags are `undefined`, which JSON leaves out.
 * @param {number} key
 * @param {Tab} tab
 */
function describe(key, tab) {
  return {
    key,
    window: tab.windowId,
    index: tab.index,
    url: addressOf(tab).slice(0, MAX_URL_LENGTH),
    urlCut: addressOf(tab).length > MAX_URL_LENGTH || undefined,
    title: isLeaving(tab) ? undefined : tab.title?.slice(0, MAX_TITLE_LENGTH),
    lastAccessed: tab.lastAccessed,
    status: tab.status,
    discarded: tab.discarded || undefined,
    frozen: tab.frozen || undefined,
    pinned: tab.pinned || undefined,
    active: tab.active || undefined,
    audible: tab.audible || undefined,
    hidden: tab.hidden || undefined,
    container: tab.cookieStoreId === "firefox-default" ? undefined : tab.cookieStoreId,
    group: tab.groupId >= 0 ? tab.groupId : undefined,
  };
}

/**
 * Tells whether a tab is on its way to another page. Its title is then still that of the page that it is
 * leaving, which may be on a site that the user hides.
 * @param {Tab} tab
 */
function isLeaving({ url, pendingUrl }) {
  return Boolean(url && pendingUrl && url !== pendingUrl);
}

/**
 * Returns the URL that a tab shows or is loading. It is empty while Firefox has not yet reported one.
 * @param {Tab} tab
 */
export function addressOf(tab) {
  const undecided = isFirefox && tab.url === "about:blank" && tab.status === "loading";
  return undecided ? "" : tab.pendingUrl || tab.url || "";
}

/**
 * Tells whether a tab's page is unloaded. Chromium's restored tabs are "unloaded" without being discarded.
 * @param {Tab} tab
 */
export function isAsleep(tab) {
  return tab.discarded || tab.status === "unloaded";
}

/**
 * Returns the tab with a key. It fails if the tab has closed or is private.
 * @param {number} key
 */
export async function findTab(key) {
  const replaced = Object.entries(await keys).find(([, first]) => first === key);
  const tab = await api.tabs.get(replaced ? Number(replaced[0]) : key).catch(() => undefined);
  if (!tab || tab.incognito) {
    throw new Error("the tab is no longer open");
  }
  return /** @type {Tab} */ (tab);
}

/**
 * Brings a tab and its window to the front.
 * @param {{key: number}} request
 */
export async function show({ key }) {
  const { id, windowId } = await findTab(key);
  await api.tabs.update(id, { active: true });
  await api.windows.update(windowId, { focused: true });
  return {};
}

/**
 * Waits for a tab to satisfy `reached`, and returns whether it did in time.
 * @param {number} key
 * @param {(tab: Tab) => boolean} reached
 * @param {number} milliseconds
 */
export async function waitForTab(key, reached, milliseconds) {
  const deadline = Date.now() + milliseconds;
  let tab = await findTab(key);
  while (!reached(tab) && Date.now() <= deadline) {
    await nextUpdate(tab.id);
    tab = await findTab(key);
  }
  return reached(tab);
}

/**
 * Resolves when a tab is next updated, or after `POLL_MS`.
 * @param {number} id
 */
function nextUpdate(id) {
  return new Promise((resolve) => {
    /** @param {number} updated */
    function wake(updated) {
      if (updated === id) {
        api.tabs.onUpdated.removeListener(wake);
        resolve(undefined);
      }
    }
    api.tabs.onUpdated.addListener(wake);
    setTimeout(wake, POLL_MS, id);
  });
}
