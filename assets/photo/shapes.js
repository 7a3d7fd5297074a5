// Shared by the Photo page's components. Text goes in through textContent alone.

function element(tag, parent, className = "", text = "") {
  const node = parent.appendChild(document.createElement(tag));
  node.className = className;
  node.textContent = text;
  return node;
}

// Boxes are placed in shares of the picture, so they follow it at any size.
function place(node, [x0, y0, x1, y1], [left, top, right, bottom]) {
  const across = (x) => `${(100 * x) / (right - left)}%`;
  const down = (y) => `${(100 * y) / (bottom - top)}%`;
  Object.assign(node.style, { left: across(x0 - left), top: down(y0 - top), width: across(x1 - x0), height: down(y1 - y0) });
  return node;
}

function framedPicture(parent, { picture, view: [left, top, right, bottom] }, description) {
  const frame = element("div", parent, "frame");
  frame.style.setProperty("--shape", (right - left) / (bottom - top));
  Object.assign(element("img", frame), { src: picture, alt: description, draggable: false });
  return frame;
}

function freshRoot(parentElement, className) {
  parentElement.querySelector(`.${className}`)?.remove();
  return element("div", parentElement, className);
}
