// Shared by the Photo page's components. Text goes in through textContent alone.

/** @typedef {[number, number, number, number]} Box Left, top, right and bottom, in the photo's pixels. */
/** @typedef {[number, number]} Point */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Node} parent
 */
export function element(tag, parent, className = "", text = "") {
  const node = parent.appendChild(document.createElement(tag));
  node.className = className;
  node.textContent = text;
  return node;
}

/**
 * Boxes are placed in shares of the picture, so they follow it at any size.
 * @template {HTMLElement} Placed
 * @param {Placed} node
 * @param {Box} box
 * @param {Box} view
 */
export function place(node, [x0, y0, x1, y1], [left, top, right, bottom]) {
  const across = (/** @type {number} */ x) => `${(100 * x) / (right - left)}%`;
  const down = (/** @type {number} */ y) => `${(100 * y) / (bottom - top)}%`;
  Object.assign(node.style, {
    left: across(x0 - left),
    top: down(y0 - top),
    width: across(x1 - x0),
    height: down(y1 - y0),
  });
  return node;
}

/**
 * Sets a note beside a point, on the side that has room, and within the picture.
 * @param {HTMLElement} note
 * @param {Point} point
 * @param {Box} view
 * @param {number} gap In the screen's pixels.
 */
export function placeBeside(note, [x, y], [left, top, right, bottom], gap) {
  const [across, down] = [(100 * (x - left)) / (right - left), (100 * (y - top)) / (bottom - top)];
  const { offsetWidth: width, offsetHeight: height } = note;
  note.style.left = `clamp(4px, ${across}% - ${width / 2}px, 100% - ${width + 4}px)`;
  note.style.top = down < 50 ? `calc(${down}% + ${gap}px)` : `calc(${down}% - ${height + gap}px)`;
}

/**
 * @param {HTMLElement} parent
 * @param {{picture: string, view: Box}} data
 * @param {string} description
 */
export function framedPicture(parent, { picture, view: [left, top, right, bottom] }, description) {
  const frame = element("div", parent, "frame");
  frame.style.setProperty("--shape", String((right - left) / (bottom - top)));
  Object.assign(element("img", frame), { src: picture, alt: description, draggable: false });
  return frame;
}

/**
 * @param {ParentNode} parentElement
 * @param {string} className
 */
export function freshRoot(parentElement, className) {
  parentElement.querySelector(`.${className}`)?.remove();
  return element("div", parentElement, className);
}

/**
 * Rounding must not claim certainty.
 * @param {number} chance
 */
export function percent(chance) {
  return `${Math.min(99, Math.round(100 * chance))}%`;
}
