// Sets labels beside the photo, each as near its place on the bird as the others allow, with a line to it.

import { element } from "./shapes.js";

/** @typedef {{label: HTMLElement, pin: HTMLElement}} Callout */

const SVG = "http://www.w3.org/2000/svg";
// In a narrower plate, the labels are listed below the photo.
const BESIDE_FROM = 720;
const LABEL_GAP = 8;
const ELBOW = 10; // how far from the photo a line turns towards its label
const FIRST_LINE = 12; // from a label's top to where its line meets it

/**
 * The tops of boxes that keep their order, do not overlap, and stay between 0 and `room`.
 * @param {number[]} wanted
 * @param {number[]} heights
 * @param {number} room
 */
function spread(wanted, heights, room) {
  const tops = [...wanted];
  let edge = 0;
  for (let at = 0; at < tops.length; at++) {
    tops[at] = Math.max(tops[at], edge);
    edge = tops[at] + heights[at] + LABEL_GAP;
  }
  edge = room;
  for (let at = tops.length - 1; at >= 0; at--) {
    tops[at] = Math.min(tops[at], edge - heights[at]);
    edge = tops[at] - LABEL_GAP;
  }
  return tops;
}

/** @typedef {{x: number, y: number}} Spot */

/**
 * @param {[Spot, Spot]} one
 * @param {[Spot, Spot]} other
 */
function cross(one, other) {
  const turn = (/** @type {Spot[]} */ [a, b], /** @type {Spot} */ c) =>
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  return turn(one, other[0]) * turn(one, other[1]) < 0 && turn(other, one[0]) * turn(other, one[1]) < 0;
}

/**
 * @param {HTMLElement} plate
 * @param {HTMLElement} frame The photo, within the plate.
 * @returns {{list: HTMLElement, show: (callouts: Callout[]) => void}} Labels belong in `list`.
 */
export function calloutsAround(plate, frame) {
  const leaders = plate.appendChild(document.createElementNS(SVG, "svg"));
  const list = element("div", plate, "callouts");
  /** @type {Callout[]} */
  let shown = [];
  let arrangedFor = 0;

  /** @param {HTMLElement} node */
  function within(node) {
    const [own, origin] = [node.getBoundingClientRect(), plate.getBoundingClientRect()];
    return new DOMRect(own.x - origin.x, own.y - origin.y, own.width, own.height);
  }

  /**
   * @param {Callout[]} side
   * @param {boolean} isLeft
   * @param {number} room
   */
  function arrangeSide(side, isLeft, room) {
    const photo = within(frame);
    const outward = isLeft ? -ELBOW : ELBOW;
    const x = (isLeft ? photo.left : photo.right) + outward;
    const labels = side.map(({ label, pin }) => ({ label, pin: within(pin), height: label.offsetHeight }));
    labels.sort((one, other) => one.pin.y - other.pin.y);
    const wanted = labels.map(({ pin }) => pin.y - FIRST_LINE);
    /** @returns {[Spot, Spot][]} */
    const lines = () =>
      spread(
        wanted,
        labels.map(({ height }) => height),
        room,
      ).map((top, at) => [{ x, y: top + FIRST_LINE }, labels[at].pin]);
    // Neighbours whose lines cross change places.
    for (let round = 0; round < labels.length ** 2; round++) {
      const at = lines().findIndex((line, at, all) => at > 0 && cross(line, all[at - 1]));
      if (at > 0) labels.splice(at - 1, 2, labels[at], labels[at - 1]);
    }
    lines().forEach(([{ y }, pin], at) => {
      const { label } = labels[at];
      label.style.top = `${y - FIRST_LINE}px`;
      label.style.left = `${x + outward - (isLeft ? label.offsetWidth : 0)}px`;
      const leader = leaders.appendChild(document.createElementNS(SVG, "g"));
      leader.dataset.place = label.dataset.place;
      const points = `${x + outward},${y} ${x},${y} ${pin.x},${pin.y}`;
      for (const name of ["halo", "line"]) {
        const line = leader.appendChild(document.createElementNS(SVG, "polyline"));
        line.setAttribute("points", points);
        line.classList.add(name);
      }
    });
  }

  function arrange() {
    arrangedFor = plate.clientWidth;
    const isBeside = plate.classList.toggle("beside", arrangedFor >= BESIDE_FROM);
    plate.style.minHeight = "";
    leaders.replaceChildren();
    if (!isBeside) return;
    const byX = [...shown].sort((one, other) => within(one.pin).x - within(other.pin).x);
    const left = byX.splice(0, Math.floor(byX.length / 2));
    for (const own of shown) own.label.classList.toggle("left", left.includes(own));
    const needs = [left, byX].map((side) => side.reduce((sum, own) => sum + own.label.offsetHeight + LABEL_GAP, 0));
    const room = Math.max(frame.offsetHeight, ...needs);
    plate.style.minHeight = `${room}px`;
    arrangeSide(left, true, room);
    arrangeSide(byX, false, room);
  }

  // In the next frame, since arranging resizes what is observed.
  new ResizeObserver(() => requestAnimationFrame(arrange)).observe(frame);
  new ResizeObserver(() => plate.clientWidth !== arrangedFor && requestAnimationFrame(arrange)).observe(plate);
  document.fonts.ready.then(arrange);
  return {
    list,
    show(callouts) {
      shown = callouts;
      arrange();
    },
  };
}
