/**
 * The chart's canvas. It fetches the visible tiles, lays them out, paints them, and handles the pointer and
 * keys.
 */

import { element, ignoreRepeatedClicks } from "../shell/dom.js";
import { hideHint, showHint } from "../shell/hints.js";
import { ask, Disconnected, exactly } from "../shell/link.js";
import { parentOf } from "../shell/paths.js";
import { refresher } from "../shell/refresh.js";
import { state, update, watch } from "../shell/state.js";
import { chosenColouring } from "./colourings.js";
import { beforeLists } from "./loadorder.js";
import { map, watchMap } from "./model.js";
import { zoomOut, zoomTo } from "./navigation.js";
import { Painter } from "./painter.js";
import { cssColour, watchTheme } from "./palette.js";
import { sunburst } from "./sunburst.js";
import { assignPaths, isAggregate, labelOf, tooltipLines } from "./tiles.js";
import { treemap } from "./treemap.js";

/** @import { Tile } from "./model.js" */

/**
 * @typedef {object} Shape
 * @property {Tile} tile
 * @property {() => Path2D} outline
 * @property {Tile} [opens] the folder that a click zooms into
 */

/**
 * @typedef {object} Layout
 * @property {Shape[]} shapes
 * @property {(x: number, y: number) => Shape | undefined} locate
 * @property {(painter: Painter) => void} paint
 */

const PIXELS_PER_TILE = 600;
const CACHED_CHARTS = 8;

/** @type {Record<string, number>} */
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const picture = element("canvas", { id: "picture" });
// Hover and selection have a canvas of their own, so that moving the pointer repaints no tile.
const overlay = element("canvas", {
  id: "overlay",
  tabindex: 0,
  role: "application",
  "aria-label": "The map. Arrows select, Enter zooms in, and Backspace zooms out.",
  onpointermove: hover,
  onpointerleave: () => hover(),
  onpointerdown: prefetch,
  onclick: click,
  oncontextmenu: click,
  onkeydown: handleKey,
});
export const chart = element("div", { id: "chart" }, picture, overlay);

/**
 * The tile of the zoomed folder, which holds all the others.
 * @type {Tile | undefined}
 */
let top;
/** @type {Layout | undefined} */
let layout;
/** @type {Shape | undefined} */
let hovered;
/** @type {View.Chart | undefined} The latest reply whose folder can be followed. */
let charted;
let tilesFetched = 0;
/** @type {Map<string, Promise<View.Chart>>} Chart replies, least recently used first. */
const cache = new Map();

const refresh = refresher(beforeLists(load));

async function load() {
  const { zoom } = state;
  if (!map.revision) {
    show(undefined);
    return;
  }
  tilesFetched = tilesWanted();
  const reply = await fetchChart(zoom, tilesFetched).catch((error) => {
    if (!zoom || error instanceof Disconnected) {
      throw error;
    }
  });
  if (reply) {
    const fresh = assignPaths(reply.top, reply.path);
    charted = reply.identity ? reply : charted;
    await chosenColouring().load?.(fresh, tilesFetched);
    show(fresh);
  } else if (zoom && zoom === state.zoom) {
    await follow(zoom);
  }
}

/**
 * Zooms to a folder's new name once it has left the tree or, if it has none, to the nearest folder above it.
 * @param {string} zoom
 */
async function follow(zoom) {
  const identity = charted?.path === zoom ? charted.identity : "";
  const { path } = await ask("find_folder", { path: zoom, identity });
  if (zoom === state.zoom) {
    zoomTo(path === zoom ? parentOf(zoom) : path, "replaceState");
  }
}

/**
 * Fetches the tiles of a folder. The last few replies are cached, so zooming back out is instant.
 * @param {string | null} zoom
 * @param {number} tiles
 */
function fetchChart(zoom, tiles) {
  const key = [map.revision, tiles, zoom].join("\0");
  const reply = cache.get(key) ?? ask("chart", { path: exactly(zoom), tiles });
  reply.catch(() => cache.delete(key));
  cache.delete(key);
  cache.set(key, reply);
  for (const old of [...cache.keys()].slice(0, -CACHED_CHARTS)) {
    cache.delete(old);
  }
  return reply;
}

/**
 * Asks for a folder's tiles as the button goes down, so that they come while the user finishes the click.
 * @param {PointerEvent} event
 */
function prefetch(event) {
  const opens = layout?.locate(event.offsetX, event.offsetY)?.opens;
  if (event.button === 0 && opens && opens !== top) {
    fetchChart(opens.path, tilesWanted());
  }
}

function tilesWanted() {
  return Math.max(500, Math.round((chart.clientWidth * chart.clientHeight) / PIXELS_PER_TILE));
}

/** @param {Tile | undefined} fresh */
function show(fresh) {
  if (fresh?.path !== top?.path) {
    hideHint();
    animateZoom(fresh);
  }
  top = fresh;
  layOut();
}

/** @param {Tile | undefined} fresh */
function animateZoom(fresh) {
  if (top && fresh && !matchMedia("(prefers-reduced-motion)").matches) {
    const scale = fresh.path.length > top.path.length ? 0.94 : 1.06;
    picture.animate({ opacity: [0.3, 1], scale: [scale, 1] }, { duration: 160, easing: "ease-out" });
  }
}

function layOut() {
  const { clientWidth: width, clientHeight: height } = chart;
  layout =
    top && width && height ? (map.chart === "sunburst" ? sunburst : treemap)(top, width, height) : undefined;
  hovered = undefined;
  paint();
  highlight();
  picture.dataset.shows = layout ? `${map.chart} ${top?.path}` : "";
}

function paint() {
  layout?.paint(new Painter(clearedContext(picture)));
  picture.hidden = !layout;
}

/** Redraws the overlay: search matches, the hovered tile and the selection. */
function highlight() {
  const context = clearedContext(overlay);
  /** @param {Shape | undefined} shape @param {string} colour @param {number} lineWidth */
  const trace = (shape, colour, lineWidth) => {
    Object.assign(context, { strokeStyle: colour, lineWidth, lineJoin: "round" });
    context.stroke(shape?.outline() ?? new Path2D());
  };
  dimNonMatches(context);
  trace(shapeAt(map.pointedAt), cssColour("--accent"), 3);
  if (hovered) {
    context.fillStyle = "#ffffff38";
    context.fill(hovered.outline());
    trace(shapeAt(hovered.opens?.path), cssColour("--text"), 1);
  }
  const selected = state.selection === top?.path ? undefined : shapeAt(state.selection);
  trace(selected, cssColour("--surface"), 5);
  trace(selected, cssColour("--text"), 2);
}

/** @param {CanvasRenderingContext2D} context */
function dimNonMatches(context) {
  if (!map.found || !layout) {
    return;
  }
  context.save();
  context.fillStyle = cssColour("--surface");
  context.globalAlpha = 0.72;
  context.fillRect(0, 0, chart.clientWidth, chart.clientHeight);
  Object.assign(context, { globalAlpha: 1, globalCompositeOperation: "destination-out" });
  for (const { tile, outline } of layout.shapes) {
    if (map.found.has(tile.path) && !isAggregate(tile) && tile !== top) {
      context.fill(outline());
    }
  }
  context.restore();
}

/**
 * Clears a canvas, sizes it to the chart, and returns its context, scaled to CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function clearedContext(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const size = [chart.clientWidth, chart.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) {
    [canvas.width, canvas.height] = size;
  }
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** @param {string | null | undefined} path */
function shapeAt(path) {
  return layout?.shapes.find(({ tile }) => tile.path === path && !isAggregate(tile));
}

/** @param {PointerEvent} [event] */
function hover(event) {
  const before = hovered;
  hovered = event && layout?.locate(event.offsetX, event.offsetY);
  if (hovered !== before) {
    highlight();
    overlay.style.cursor = hovered?.opens ? "pointer" : "";
  }
  if (event && hovered && top) {
    const pointer = { left: event.clientX + 14, top: event.clientY - 4, bottom: event.clientY + 10 };
    showHint(
      pointer,
      ...tooltipLines(hovered.tile, top),
      element("p", { class: "muted" }, clickHint(hovered)),
    );
  } else {
    hideHint();
  }
}

/**
 * Returns the tooltip line that says what a click on a shape does.
 * @param {Shape} shape
 */
function clickHint({ opens }) {
  if (opens === top) {
    return state.zoom ? "Click to zoom out." : "";
  }
  return opens ? `Click to zoom into ${labelOf(opens)}. Right-click to select.` : "Click to select.";
}

/** @param {MouseEvent} event */
function click(event) {
  event.preventDefault();
  const shape = layout?.locate(event.offsetX, event.offsetY);
  const opens = event.type === "click" ? shape?.opens : undefined;
  ignoreRepeatedClicks(); // A zoom puts another tile under the pointer.
  if (opens && opens === top) {
    zoomOut();
  } else if (opens) {
    zoomTo(opens.path);
  }
  update({ selection: shape?.tile.path ?? null });
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const named = top?.children?.filter((tile) => !isAggregate(tile)) ?? [];
  const at = named.findIndex(({ path }) => `${state.selection}/`.startsWith(`${path}/`));
  if (event.key in STEPS && named.length && !event.altKey) {
    event.preventDefault();
    const next = at < 0 ? 0 : (at + STEPS[event.key] + named.length) % named.length;
    update({ selection: named[next].path });
  } else if (event.key === "Enter" && named[at]?.kind === "folder") {
    zoomTo(named[at].path);
  }
}

watch(["zoom"], refresh);
watch(["selection"], highlight);
watchMap(["revision", "colouring", "since"], refresh);
watchMap(["found", "pointedAt"], highlight);
watchMap(["chart"], layOut);
watchMap(["marks"], paint);
watchTheme(layOut);
new ResizeObserver(() => {
  hideHint();
  layOut();
  if (tilesWanted() > 1.5 * tilesFetched) {
    refresh();
  }
}).observe(chart);
