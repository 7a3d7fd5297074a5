// What the viewer has chosen, and its form in the address. Whatever an address gets wrong falls back to the default.

const WHOLE_MAP = { x: 0.5, y: 0.5, k: 1 };
const MOST_ZOOM = 200;
const VIEW_PARAMETERS = ["projection", "show", "colour", "species", "step", "zoom", "names", "lasso", "only", "dot"];

function boundedZoom({ x, y, k }) {
  const scale = clamp(k, 1, MOST_ZOOM);
  const reach = Math.min(0.5, scale - 1); // the map slides back to the middle as it shrinks
  return { x: clamp(x, 0.5 - reach, 0.5 + reach), y: clamp(y, 0.5 - reach, 0.5 + reach), k: scale };
}

function readView(scene, parameters) {
  const oneOf = (name, options) => (options.includes(parameters.get(name)) ? parameters.get(name) : options[0]);
  const numbers = (text) => (text ? text.split("_").map(Number) : []);
  const sound = (values) => values.length > 0 && values.every(Number.isFinite);

  // Older links give a user's own class in words, as "Red Bird" for "01.Red_Bird".
  const inWords = (name) => name.replace(/^\d+\./, "").replaceAll(/[_+]/g, " ").trim();
  const written = scene.classes.map(({ name }) => name);
  const labelOf = (name) => (written.includes(name) ? written : written.map(inWords)).indexOf(name);
  const labels = parameters.getAll("species").map(labelOf);
  const asked = [...written.keys()].filter((label) => labels.includes(label));
  const show = scene.scopeWith(asked, oneOf("show", scene.scopeOrder));

  const [step] = numbers(parameters.get("step"));
  const frame = scene.steps.findIndex((recorded) => recorded >= step);
  const zoom = numbers(parameters.get("zoom"));
  const [drawnOn, outline] = (parameters.get("lasso") ?? "").split("*");
  const corners = numbers(outline);
  const polygon = corners.flatMap((x, at) => (at % 2 ? [[corners[at - 1], x]] : []));
  const [dot] = numbers(parameters.get("dot"));
  const [only] = numbers(parameters.get("only"));
  const colour = oneOf("colour", Object.keys(colouringTitles(scene, show)));
  return {
    projection: oneOf(
      "projection",
      scene.layouts.map((layout) => layout.key),
    ),
    show,
    colour,
    species: asked.filter((label) => scene.classesIn(show).includes(label)),
    frame: frame < 0 ? scene.lastFrame : frame,
    zoom: zoom.length === 3 && sound(zoom) ? boundedZoom({ x: zoom[0], y: zoom[1], k: zoom[2] }) : WHOLE_MAP,
    names: parameters.get("names") !== "off",
    lasso: scene.layout(drawnOn) && sound(corners) && polygon.length > 2 ? { projection: drawnOn, polygon } : null,
    only: outcomesOf({ colour, show })[only] ? only : null,
    dot: scene.dots[show].includes(dot) ? dot : null,
    upload: null,
    tool: "pan",
  };
}

/** Parameters that are not the view's own, such as the run, stay as they are. */
function writeView(scene, view, parameters) {
  const joined = (values) => values.map((value) => +value.toFixed(4)).join("_");
  const { zoom, lasso } = view;
  const values = {
    projection: view.projection !== scene.layouts[0].key && view.projection,
    show: view.show !== scene.scopeOrder[0] && view.show,
    colour: view.colour !== "species" && view.colour,
    step: Math.round(view.frame) !== scene.lastFrame && String(scene.steps[Math.round(view.frame)]),
    zoom: zoom.k > 1 && joined([zoom.x, zoom.y, zoom.k]),
    names: !view.names && "off",
    lasso: lasso && `${lasso.projection}*${joined(lasso.polygon.flat())}`,
    only: view.only !== null && String(view.only),
    dot: view.dot !== null && String(view.dot),
  };
  for (const name of VIEW_PARAMETERS) parameters.delete(name);
  for (const label of view.species) parameters.append("species", scene.classes[label].name);
  for (const [name, value] of Object.entries(values)) if (value) parameters.set(name, value);
  return parameters;
}

/** Between shares of the layout and the pixels of a panel. The map fills a panel, short of looking stretched. */
class Camera {
  constructor(zoom, width, height) {
    const [margin, stretch] = [22, 1.7];
    const [across, down] = [width - 2 * margin, height - 2 * margin];
    Object.assign(this, { width, height });
    this.scaleX = zoom.k * Math.min(across, stretch * down);
    this.scaleY = -zoom.k * Math.min(down, stretch * across);
    this.left = width / 2 - zoom.x * this.scaleX;
    this.top = height / 2 - zoom.y * this.scaleY;
  }

  toPixels(point) {
    return [this.left + point[0] * this.scaleX, this.top + point[1] * this.scaleY];
  }

  toShares([x, y]) {
    return [(x - this.left) / this.scaleX, (y - this.top) / this.scaleY];
  }

  sees([x, y], margin = 0) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** The pixels of those dots that are in sight, as x, y, x, y. */
  project(positions, dots) {
    const pixels = new Float32Array(2 * dots.length);
    let end = 0;
    for (let at = 0; at < dots.length; at++) {
      const x = this.left + positions[2 * dots[at]] * this.scaleX;
      const y = this.top + positions[2 * dots[at] + 1] * this.scaleY;
      if (x < 0 || y < 0 || x >= this.width || y >= this.height) continue;
      pixels[end++] = x;
      pixels[end++] = y;
    }
    return pixels.subarray(0, end);
  }
}

function zoomAround(points, most = 6) {
  const spans = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [values[0], values.at(-1)];
  });
  const [x, y] = spans.map(([low, high]) => (low + high) / 2);
  const k = Math.min(most, 0.8 / Math.max(...spans.map(([low, high]) => high - low)));
  return k < 1.5 ? WHOLE_MAP : boundedZoom({ x, y, k });
}
