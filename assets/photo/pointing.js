// Point at the bird, by mouse, finger or arrow keys, to see the phrases that fit that place best.

import { element, percent, place, placeBeside } from "./shapes.js";

/** @import { Box } from "./shapes.js" */
/** @typedef {([string, number][] | null)[]} Patches Phrases and their chances, row by row; null off the bird. */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {HTMLElement} frame
 * @param {{view: Box, box: Box, columns: number, patches: Patches}} data
 */
export function answerPointing(frame, { view, box, columns, patches }) {
  const rows = patches.length / columns;
  const [across, down] = [(box[2] - box[0]) / columns, (box[3] - box[1]) / rows];
  const ring = element("div", frame, "ring");
  const note = element("div", frame, "fits");
  note.role = "status";
  // The keys start at the patch with a phrase that is nearest the middle.
  const fromMiddle = (/** @type {number} */ at) =>
    Math.hypot((at % columns) - columns / 2, at / columns - rows / 2) + (patches[at]?.length ? 0 : rows + columns);
  const start = [...patches.keys()].reduce((best, at) => (fromMiddle(at) < fromMiddle(best) ? at : best));
  let [column, row] = [start % columns, Math.floor(start / columns)];

  function hide() {
    ring.hidden = note.hidden = true;
    frame.classList.remove("probing");
  }

  function show() {
    const fits = patches[row * columns + column];
    ring.hidden = note.hidden = false;
    frame.classList.add("probing");
    note.replaceChildren();
    element("div", note, "quiet", fits?.length ? "Fits here" : fits ? "No phrase is sure here" : "Off the bird");
    for (const [phrase, chance] of fits ?? []) {
      const line = element("div", note, "fit");
      line.style.setProperty("--chance", percent(chance));
      element("span", line, "", phrase);
      element("span", line, "quiet", ` ${percent(chance)}`);
    }
    const [x, y] = [box[0] + (column + 0.5) * across, box[1] + (row + 0.5) * down];
    place(ring, [x, y, x, y], view);
    placeBeside(note, [x, y], view, 26);
  }

  /** @param {PointerEvent} event */
  function follow({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const x = Math.floor((view[0] + ((clientX - left) / width) * (view[2] - view[0]) - box[0]) / across);
    const y = Math.floor((view[1] + ((clientY - top) / height) * (view[3] - view[1]) - box[1]) / down);
    if (x < 0 || x >= columns || !patches[y * columns + x]) return hide();
    if (x === column && y === row && !note.hidden) return;
    [column, row] = [x, y];
    show();
  }

  Object.assign(frame, { tabIndex: 0, role: "application" });
  frame.ariaLabel = "The bird. The arrow keys move over it, and give the phrases that fit each place.";
  frame.onpointermove = (event) => event.pointerType === "mouse" && follow(event);
  frame.onpointerup = follow;
  frame.onpointerleave = (event) => event.pointerType === "mouse" && hide();
  frame.onfocus = () => frame.matches(":focus-visible") && show();
  frame.onblur = hide;
  frame.onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (event.key === "Escape") hide();
    if (!step) return;
    event.preventDefault();
    column = Math.max(0, Math.min(columns - 1, column + step[0]));
    row = Math.max(0, Math.min(rows - 1, row + step[1]));
    show();
  };
  hide();
}
