// What zslengine/charts/embeddings.py sends. Positions are shares of the layout's extent, and a dot is a drawn photo.

function unpack({ kind, data }) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return kind === "uint8" ? bytes : new Uint16Array(bytes.buffer);
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
const contestOf = (scope) => (scope === "unseen" ? "unseen" : "all");

class Scene {
  constructor(data) {
    const shares = (packed) => Float32Array.from(unpack(packed), (value) => value / 65535);
    Object.assign(this, data);
    this.labels = unpack(data.labels);
    this.lastFrame = Math.max(0, data.steps.length - 1);
    this.models = data.models.map((model) => ({
      ...model,
      contests: mapValues(model.contests, (answers) => mapValues(answers, unpack)),
    }));
    this.layouts = data.layouts.map((layout) => ({
      ...layout,
      photos: shares(layout.photos),
      visual: mapValues(layout.visual, shares),
      semantic: layout.semantic.map((contests) => mapValues(contests, shares)),
    }));
    this.hasDiamonds = data.layouts[0].semantic.some((contests) => contests.unseen);
    const every = Uint32Array.from(this.labels.keys());
    this.dots = {};
    for (const scope of Object.keys(data.scopes)) {
      this.dots[scope] = every.filter((dot) => this.includes(scope, this.labels[dot]));
    }
  }

  includes(scope, label) {
    return scope === "all" || this.classes[label].unseen === (scope === "unseen");
  }

  /** The classes that have a photo in the scope. */
  classesIn(scope) {
    const { photos } = this.models[0].scopes[scope].classes;
    return [...photos.keys()].filter((label) => photos[label]);
  }

  layout(key) {
    return this.layouts.find((layout) => layout.key === key);
  }

  named(side, scope, dot) {
    return this.models[side].contests[contestOf(scope)].named[dot];
  }

  /** A test of whether a model names a dot rightly, at the nearest recorded frame. */
  rightness(side, scope, frame) {
    const { right } = this.models[side].contests[contestOf(scope)];
    const start = Math.round(frame) * this.labels.length;
    return (dot) => (right[(start + dot) >> 3] >> (7 - ((start + dot) & 7))) & 1;
  }

  visualCentre(layout, scope, label) {
    return layout.visual[contestOf(scope)].subarray(2 * label, 2 * label + 2);
  }

  /** Between two frames it moves in a straight line. Null for a model with no centres. */
  semanticCentre(layout, side, scope, label, frame) {
    const track = layout.semantic[side][contestOf(scope)];
    if (!track) return null;
    const [from, to] = [Math.floor(frame), Math.ceil(frame)].map((at) => 2 * (at * this.classes.length + label));
    return [0, 1].map((axis) => track[from + axis] + (frame % 1) * (track[to + axis] - track[from + axis]));
  }

  inside(layout, scope, polygon) {
    return this.dots[scope].filter((dot) => {
      const x = layout.photos[2 * dot];
      const y = layout.photos[2 * dot + 1];
      let crossings = 0;
      for (let at = 0, last = polygon.length - 1; at < polygon.length; last = at++) {
        const a = polygon[at];
        const b = polygon[last];
        if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) crossings++;
      }
      return crossings % 2;
    });
  }
}
