// Shows a phrase's heat by shading the rest of the photo, which leaves the bird's own colours to be judged.

import { element } from "./shapes.js";

/** @import { Box } from "./shapes.js" */
/** @typedef {"supports" | "contradicts" | "unclear" | "hidden"} Verdict */

const CANVAS_SIDE = 512;
const BLUR = 0.65; // in patches
const EDGE = 0.5; // the share of the highest heat that is outlined
const SHADE = [12, 18, 26];
/** @type {Record<Verdict, {line: number[], light: number}>} What does not hold is lit less. */
const LIGHTS = {
  supports: { line: [94, 234, 240], light: 1 },
  unclear: { line: [255, 255, 255], light: 0.8 },
  hidden: { line: [255, 255, 255], light: 0 },
  contradicts: { line: [255, 150, 70], light: 0.55 },
};

/**
 * For each pixel along one side, the weight of each patch.
 * @param {number} pixels
 * @param {number} patches
 * @param {number[]} edges The view's two, then the bird's two.
 */
function patchWeights(pixels, patches, [from, to, first, last]) {
  return Array.from({ length: pixels }, (_, pixel) => {
    const at = (patches * (from + ((pixel + 0.5) / pixels) * (to - from) - first)) / (last - first);
    return Float32Array.from({ length: patches }, (_, patch) => Math.exp(-(((at - patch - 0.5) / BLUR) ** 2) / 2));
  });
}

/**
 * @param {ArrayLike<number>} weights
 * @param {ArrayLike<number>} values
 */
function weighted(weights, values) {
  let sum = 0;
  for (let at = 0; at < weights.length; at++) sum += weights[at] * values[at];
  return sum;
}

/**
 * @param {HTMLElement} frame
 * @param {{view: Box, box: Box, columns: number}} data
 * @returns {(heat?: number[] | null, verdict?: Verdict) => void} With no heat, it lifts the shade.
 */
export function spotlight(frame, { view, box, columns }) {
  const canvas = element("canvas", frame, "spotlight");
  const scale = CANVAS_SIDE / Math.max(view[2] - view[0], view[3] - view[1]);
  const [width, height] = [view[2] - view[0], view[3] - view[1]].map((side) => Math.ceil(scale * side));
  Object.assign(canvas, { width, height });
  const across = patchWeights(width, columns, [view[0], view[2], box[0], box[2]]);
  /** @type {number[] | undefined} */
  let drawn;

  return (heat, verdict = "unclear") => {
    canvas.classList.toggle("on", Boolean(heat));
    if (!heat || heat === drawn) return;
    drawn = heat;
    const byColumn = Array.from({ length: columns }, (_, column) =>
      Float32Array.from(heat.filter((_, at) => at % columns === column)),
    );
    const levels = new Float32Array(width * height);
    patchWeights(height, heat.length / columns, [view[1], view[3], box[1], box[3]]).forEach((down, y) => {
      const row = Float32Array.from(byColumn, (column) => weighted(down, column));
      for (let x = 0; x < width; x++) levels[y * width + x] = weighted(across[x], row);
    });
    const highest = levels.reduce((one, other) => Math.max(one, other));
    const { line, light } = LIGHTS[verdict];
    const image = new ImageData(width, height);
    const pixels = image.data;
    levels.forEach((level, at) => {
      const beside = at % width ? at - 1 : at + 1;
      const slope = Math.sqrt(
        (level - levels[beside]) ** 2 + (level - levels[at < width ? at + width : at - width]) ** 2,
      );
      const onLine = Math.max(0, Math.min(1, 1.7 - Math.abs(level - EDGE * highest) / (slope + 1e-9)));
      const lit = light * Math.max(0, Math.min(1, (level / highest - 0.15) / (EDGE - 0.1)));
      for (let channel = 0; channel < 3; channel++) {
        pixels[4 * at + channel] = SHADE[channel] + onLine * (line[channel] - SHADE[channel]);
      }
      pixels[4 * at + 3] = 255 * Math.max(onLine, 0.6 * (1 - lit));
    });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  };
}
