/** Fits the map to its host: the theme, the colours and fonts, and the height. */

import { imposeTheme } from "../map/palette.js";
import { element } from "../shell/dom.js";
import { host, tellHost, watchHost } from "./host.js";

/** The host's variable for each of the page's, in tokens.css. Verdicts keep their own colours. */
const HOST_VARIABLES = {
  "--background": "--color-background-secondary",
  "--surface": "--color-background-primary",
  "--raised": "--color-background-primary",
  "--border": "--color-border-secondary",
  "--text": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--danger": "--color-text-danger",
  "--font": "--font-sans",
};

const { style, classList } = document.documentElement;
const fonts = element("style");

function applyTheme() {
  for (const [ours, theirs] of Object.entries(HOST_VARIABLES)) {
    style.setProperty(ours, host.styles.variables?.[theirs] ?? "");
  }
  fonts.textContent = host.styles.css?.fonts ?? "";
  imposeTheme(host.theme);
}

function applyHeight() {
  const { height, maxHeight } = host.containerDimensions;
  const isFixed = height !== undefined || host.displayMode === "fullscreen";
  classList.toggle("fixed-height", isFixed);
  style.setProperty("--max-height", maxHeight && !isFixed ? `${maxHeight}px` : "");
}

/** Follows the host's appearance, and tells it how tall the map is. */
export function followHost() {
  document.head.append(fonts);
  watchHost(["theme", "styles"], applyTheme);
  // A canvas keeps the letters that it was painted with, though a font arrives later.
  document.fonts.addEventListener("loadingdone", () => imposeTheme(host.theme));
  watchHost(["containerDimensions", "displayMode"], applyHeight);
  new ResizeObserver(() => {
    tellHost("ui/notifications/size-changed", { height: document.body.offsetHeight });
  }).observe(document.body);
}
