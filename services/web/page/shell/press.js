/** Holds back a redraw while the pointer is pressed, since a click is lost if its target is replaced. */

/** @type {Node | null} */
let pressed = null;
/** @type {Map<Node, () => void>} */
const waiting = new Map();

/**
 * Redraws a node at once or, if the pointer is down in it, after the click. Only the latest redraw waits.
 * @param {Node} node
 * @param {() => void} redraw
 */
export function unlessPressed(node, redraw) {
  if (node.contains(pressed)) {
    waiting.set(node, redraw);
  } else {
    waiting.delete(node);
    redraw();
  }
}

function release() {
  pressed = null;
  // The click comes after the pointer's release, but before a timer.
  setTimeout(() => {
    for (const [node, redraw] of waiting) {
      unlessPressed(node, redraw);
    }
  });
}

addEventListener("pointerdown", (event) => {
  pressed = event.button === 0 ? /** @type {Node} */ (event.target) : null;
});
addEventListener("pointerup", release);
addEventListener("pointercancel", release);
// A scroll bar or another window may have taken the release.
addEventListener("pointermove", (event) => pressed && !event.buttons && release());
