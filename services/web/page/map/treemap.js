/** The treemap: folders as titled frames while there is room, and below that as bare tiles. */

import { formatMeasured } from "../shell/format.js";
import { chosenColouring } from "./colourings.js";
import { effectiveMark } from "./marks.js";
import { map } from "./model.js";
import { BADGE_WIDTH } from "./painter.js";
import { frameTint, textColourOn } from "./palette.js";
import { squarify } from "./squarify.js";
import { isAggregate, labelOf } from "./tiles.js";

/** @import { Painter } from "./painter.js" */
/** @import { Tile } from "./model.js" */
/** @import { Box } from "./squarify.js" */

/**
 * @typedef {import("./chart.js").Shape & {
 *   box: Box, role: "frame" | "group" | "leaf", via: Tile[], nesting: number, shade: number, within: string
 * }} Cell A placed tile. A "frame" is a folder with a title, a "group" is one without, and a "leaf" is drawn
 * solid. `via` lists the untitled ancestors that share its label. `within` is the enclosing frame's path.
 */

const TITLE_HEIGHT = 19;
const PADDING = 2.5;
const LINE_HEIGHT = 13;
const INDENT = 5;

// The smallest size of a frame at each depth. Titles take area from the tiles, so deeper frames need more room.
const SMALLEST_FRAMES = [
  { width: 52, height: 40 },
  { width: 60, height: 48 },
  { width: 76, height: 58 },
  { width: 110, height: 84 },
];

// A folder smaller than this is one tile: its contents would be specks.
const SMALLEST_GROUP = { side: 9, area: 420 };

// Corners on anything narrower would not be seen, and a plain rectangle is far quicker to draw.
const SMALLEST_ROUNDED = 20;

// A folder that is nearly all one sub-folder shares that one's title, as in "src/main/java".
const DOMINANT_SHARE = 0.96;

/**
 * Lays out a folder as a treemap of the given size.
 * @param {Tile} top
 * @param {number} width
 * @param {number} height
 * @returns {import("./chart.js").Layout}
 */
export function treemap(top, width, height) {
  /** @type {Cell[]} */
  const cells = [];
  const pixelRatio = devicePixelRatio;

  /**
   * Places a folder's children in `space`, and theirs in turn.
   * @param {Tile} folder
   * @param {Box} space
   * @param {{frame?: Tile, nesting: number, passed: Tile[], framed: boolean}} around
   */
  function divide(folder, space, { frame, nesting, passed, framed }) {
    const children = folder.children ?? [];
    const sizes = children.map(({ bytes }) => bytes);
    for (const [rank, whole] of squarify(sizes, space).entries()) {
      const tile = children[rank];
      const role = roleOf(tile, whole, framed ? SMALLEST_FRAMES[nesting] : undefined);
      const box = snapToPixels(whole, role === "frame" ? 1.5 : role === "leaf" ? 0.5 : 0, pixelRatio);
      if (box.width <= 0 || box.height <= 0) {
        continue;
      }
      const via = rank === 0 ? passed : [];
      const opens = role === "frame" || (!frame && tile.kind === "folder") ? tile : frame;
      const within = (frame ?? top).path;
      const shade = lightnessOffset(rank);
      cells.push({
        tile,
        opens,
        box,
        outline: () => outlineOf(box, role),
        role,
        via,
        nesting,
        shade,
        within,
      });
      if (role === "frame") {
        divide(tile, contentBox(box), { frame: tile, nesting: nesting + 1, passed: [], framed });
      } else if (role === "group") {
        const passes = isMostlyOneFolder(tile);
        const titled = framed && passes;
        divide(tile, whole, { frame: opens, nesting, passed: passes ? [...via, tile] : [], framed: titled });
      }
    }
  }

  divide(top, { x: 0, y: 0, width, height }, { nesting: 0, passed: [], framed: true });
  return {
    shapes: cells,
    locate: (x, y) =>
      cells.findLast(
        ({ box }) => x >= box.x && y >= box.y && x <= box.x + box.width && y <= box.y + box.height,
      ),
    paint(painter) {
      for (const cell of cells) {
        if (cell.role !== "group") {
          (cell.role === "frame" ? paintFrame : paintLeaf)(painter, cell);
        }
      }
    },
  };
}

/**
 * @param {Tile} tile
 * @param {Box} box
 * @param {{width: number, height: number}} [smallestFrame] absent if the tile may not be a frame
 */
function roleOf(tile, { width, height }, smallestFrame) {
  const tooSmall = Math.min(width, height) < SMALLEST_GROUP.side || width * height < SMALLEST_GROUP.area;
  if (!tile.children?.length || tooSmall) {
    return "leaf";
  }
  const hasRoom = smallestFrame && width >= smallestFrame.width && height >= smallestFrame.height;
  return hasRoom && !isMostlyOneFolder(tile) ? "frame" : "group";
}

/** @param {Tile} folder */
function isMostlyOneFolder(folder) {
  const child = folder.children?.[0];
  const dominates = child?.kind === "folder" && child.bytes >= folder.bytes * DOMINANT_SHARE;
  return dominates && !chosenColouring().tellsApart?.(folder, child);
}

/**
 * Returns a tile's change in lightness by its rank in size. The gradient shows where each folder begins and
 * ends.
 * @param {number} rank
 */
function lightnessOffset(rank) {
  return -0.025 + 0.065 * (1 - 1 / (1 + rank / 3));
}

/**
 * Insets a box and aligns it to the display's pixels, so that the gaps are crisp and even.
 * @param {Box} box
 * @param {number} inset
 * @param {number} pixelRatio
 */
function snapToPixels({ x, y, width, height }, inset, pixelRatio) {
  /** @param {number} position */
  const snap = (position) => Math.round(position * pixelRatio) / pixelRatio;
  const [left, top] = [snap(x + inset), snap(y + inset)];
  return { x: left, y: top, width: snap(x + width - inset) - left, height: snap(y + height - inset) - top };
}

/** @param {Box} frame */
function contentBox({ x, y, width, height }) {
  return {
    x: x + PADDING,
    y: y + TITLE_HEIGHT,
    width: width - 2 * PADDING,
    height: height - TITLE_HEIGHT - PADDING,
  };
}

/**
 * @param {Box} box
 * @param {Cell["role"]} role
 */
function outlineOf({ x, y, width, height }, role) {
  const outline = new Path2D();
  if (Math.min(width, height) < SMALLEST_ROUNDED) {
    outline.rect(x, y, width, height);
  } else {
    outline.roundRect(x, y, width, height, role === "frame" ? 5 : 2.5);
  }
  return outline;
}

/**
 * @param {Painter} painter
 * @param {Cell} cell
 */
function paintFrame(painter, cell) {
  const { colour, verdict } = painter.styleOf(cell.tile);
  /** @type {import("./palette.js").Colour} */
  const deepened = [colour[0] - 0.15 - 0.02 * cell.nesting, colour[1] * 0.8, colour[2]];
  const tint = verdict ? deepened : frameTint(colour, cell.nesting);
  painter.fill(cell.outline(), { colour: tint });

  const { context } = painter;
  const y = cell.box.y + TITLE_HEIGHT / 2 + 1;
  painter.setFont(textColourOn(tint), 11.5, 600);
  const { x, lines } = writeLabel(painter, cell, y, 1);
  const end = x + painter.widthOf(lines[0] ?? "");
  const size = formatMeasured(cell.tile, "≥");
  painter.setFont(textColourOn(tint), 11, 400);
  if (end + 6 + painter.widthOf(size) < cell.box.x + cell.box.width - 4) {
    context.globalAlpha = 0.72;
    context.fillText(size, end + 6, y);
    context.globalAlpha = 1;
  }
}

/**
 * @param {Painter} painter
 * @param {Cell} cell
 */
function paintLeaf(painter, cell) {
  const { tile, box } = cell;
  const style = painter.styleOf(tile);
  painter.fill(Math.min(box.width, box.height) < SMALLEST_ROUNDED ? box : cell.outline(), style, cell.shade);
  if (box.width < 36 || box.height < 17) {
    return;
  }
  const { context } = painter;
  const size = formatMeasured(tile, "≥");
  const y = box.y + Math.min(11, box.height / 2 + 0.5);
  const rows = Math.max(1, Math.floor((box.height - 7) / LINE_HEIGHT));
  painter.setFont(textColourOn(style.colour), 11, isAggregate(tile) ? 400 : 500);
  const { lines } = writeLabel(painter, cell, y, Math.max(1, Math.min(3, rows - 1)));
  painter.setFont(textColourOn(style.colour), 10.5, 400);
  if (lines.length && lines.length < rows && painter.widthOf(size) < box.width - INDENT - 2) {
    context.globalAlpha = 0.75;
    context.fillText(size, box.x + INDENT, y + lines.length * LINE_HEIGHT + 1);
    context.globalAlpha = 1;
  }
}

/**
 * Draws a cell's label, with a badge if a verdict begins there. Returns the lines and their left edge.
 * @param {Painter} painter
 * @param {Cell} cell
 * @param {number} y
 * @param {number} mostLines
 */
function writeLabel(painter, { tile, box, via, within }, y, mostLines) {
  const mark = effectiveMark(tile.path);
  let x = box.x + INDENT;
  if (mark && (mark === map.marks.get(tile.path) ? !isAggregate(tile) : mark !== effectiveMark(within))) {
    painter.badge(mark.verdict, x, y);
    x += BADGE_WIDTH;
  }
  const room = box.x + box.width - 2 - x;
  const chain = [...via, tile];
  const names = chain.map(labelOf);
  // Of "react/dist", the first name is the one that tells it from its neighbours. But the verdict on
  // "shop/node_modules" must never stand beside a bare "shop".
  const needed = Math.max(
    0,
    chain.findIndex(({ path }) => path === mark?.path),
  );
  const labels = [names, names.slice(0, needed + 1)].map((shown) => shown.join("/"));
  const label = labels.find((one) => painter.widthOf(one) <= room);
  const lines = label ? [label] : painter.wrapped(names[needed], room, mostLines);
  for (const [row, line] of lines.entries()) {
    painter.context.fillText(line, x, y + row * LINE_HEIGHT);
  }
  return { x, lines };
}
