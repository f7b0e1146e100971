/** The home screen: a path field, the volumes with their free space, and recent roots. */

import { button, element, fill } from "../shell/dom.js";
import { formatSize, legible } from "../shell/format.js";
import { icon } from "../shell/icons.js";
import { ask } from "../shell/link.js";
import { abbreviated } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, watch } from "../shell/state.js";

const NEARLY_FULL = 0.9;
const COST = "Reads names and sizes, and changes nothing.";

const field = element("input", {
  "aria-label": "Path",
  placeholder: "A folder, an ncdu export, or ssh://host/path",
  spellcheck: "false",
  onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && show(field.value),
});
const message = element("p", { id: "home-message", role: "status" });
const volumes = element("div", { id: "volumes" });
const folders = element("div", { id: "recent" });
const foldersTitle = element("h2");

export const homeScreen = element(
  "div",
  { id: "home" },
  element("h1", {}, "Where did the space go?"),
  element(
    "p",
    { class: "muted" },
    "Choose what to scan. Nothing is changed, and nothing leaves this machine.",
  ),
  element(
    "div",
    { id: "chooser" },
    field,
    button("Scan", `Scan this path. ${COST}`, () => show(field.value), { class: "primary" }),
  ),
  message,
  element("h2", {}, "Volumes"),
  volumes,
  foldersTitle,
  folders,
);

/** @param {string} path */
async function show(path) {
  message.className = "muted";
  message.textContent = "Opening…";
  try {
    await ask("show", { path });
    message.textContent = "";
  } catch (error) {
    message.className = "error";
    message.textContent = /** @type {Error} */ (error).message;
  }
}

/** @param {View.ListedVolume} volume */
function volumeCard({ path, total, used, free }) {
  const fullness = used / (used + free);
  const style = {
    "--share": `${100 * fullness}%`,
    "--colour": `var(--${fullness > NEARLY_FULL ? "danger" : "accent"})`,
  };
  const content = [
    element("b", {}, icon("drive"), element("span", { class: "clipped" }, legible(path))),
    element("span", { class: "bar", style }),
    element("span", { class: "muted" }, `${formatSize(free)} free of ${formatSize(total)}`),
  ];
  return button(content, `Scan this whole volume. ${COST}`, () => show(path));
}

/** @param {string} root */
function folderRow(root) {
  const isHome = root === state.home;
  const name = element(
    "span",
    { class: "clipped" },
    isHome ? "Your home folder" : legible(abbreviated(root, state.home)),
  );
  return button([icon(isHome ? "home" : "clock"), name], `Scan ${legible(root)}. ${COST}`, () => show(root));
}

const refresh = refresher(async () => {
  if (state.root === null) {
    field.focus();
    fill(volumes, ...(await ask("list_volumes")).volumes.map(volumeCard));
  }
});

watch(["root"], () => requestAnimationFrame(refresh));
watch(["recent", "home"], () => {
  foldersTitle.textContent = state.recent.length ? "Recent" : "Folders";
  fill(folders, ...[...new Set([...state.recent, state.home])].map(folderRow));
});
