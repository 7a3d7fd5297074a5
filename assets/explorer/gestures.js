// The pointer, the wheel and the keys on one panel.

const DRAG_FROM = 4;
const MOST_CORNERS = 32;
const SCROLL_PAUSE = 350;

/** `handlers` has hover(pixel or null), click(pixel) and outline(pixels). */
function listenForGestures(surface, explorer, camera, handlers) {
  let drag = null;
  const pixelOf = (event) => {
    const box = surface.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const slide = (zoom, dx, dy) =>
    boundedZoom({ ...zoom, x: zoom.x - dx / camera().scaleX, y: zoom.y - dy / camera().scaleY });
  const magnify = (pixel, factor) => {
    const { x, y, k } = explorer.view.zoom;
    const [fixedX, fixedY] = camera().toShares(pixel);
    const ratio = k / clamp(k * factor, 1, MOST_ZOOM);
    explorer.change({
      zoom: boundedZoom({ x: fixedX + (x - fixedX) * ratio, y: fixedY + (y - fixedY) * ratio, k: k / ratio }),
    });
  };

  surface.onpointerdown = (event) => {
    if (event.button) return;
    surface.setPointerCapture(event.pointerId);
    const { tool, zoom } = explorer.view;
    drag = { pixels: [pixelOf(event)], zoom, isLasso: (tool === "lasso") !== event.shiftKey, hasMoved: false };
  };
  surface.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (!drag) return handlers.hover(pixel);
    const [dx, dy] = [pixel[0] - drag.pixels[0][0], pixel[1] - drag.pixels[0][1]];
    drag.hasMoved ||= Math.hypot(dx, dy) > DRAG_FROM;
    if (!drag.hasMoved) return;
    handlers.hover(null);
    if (!drag.isLasso) return explorer.change({ zoom: slide(drag.zoom, dx, dy) });
    drag.pixels.push(pixel);
    handlers.outline(drag.pixels);
  };
  surface.onpointerup = (event) => {
    if (!drag) return;
    const { pixels, isLasso, hasMoved } = drag;
    surface.onpointercancel();
    if (!hasMoved) return handlers.click(pixelOf(event));
    if (!isLasso || pixels.length < 3) return;
    // Rounded as in the address, so that a pasted link selects the same dots.
    const polygon = simplified(pixels).map((pixel) =>
      camera()
        .toShares(pixel)
        .map((share) => +share.toFixed(4)),
    );
    explorer.change({ lasso: { projection: explorer.view.projection, polygon }, dot: null, upload: null });
  };
  surface.onpointercancel = () => {
    drag = null;
    handlers.outline(null);
  };
  surface.onpointerleave = () => handlers.hover(null);

  const onWheel = (event) => {
    // The map fills the window, so the wheel must still be able to scroll the page past it.
    const isScrolling = performance.now() - explorer.scrolledAt < SCROLL_PAUSE;
    if (!event.ctrlKey && (isScrolling || (event.deltaY > 0 && explorer.view.zoom.k === 1))) return;
    event.preventDefault();
    handlers.hover(null);
    magnify(pixelOf(event), Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)));
  };
  surface.addEventListener("wheel", onWheel, { passive: false });

  surface.onkeydown = (event) => {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || (!step && factor === undefined)) return;
    event.preventDefault();
    if (step) explorer.change({ zoom: slide(explorer.view.zoom, ...step) });
    else magnify([camera().width / 2, camera().height / 2], factor);
  };
}

/** Drops the corners that add least area (Visvalingam), until the outline fits in an address. */
function simplified(pixels) {
  const corners = [...pixels];
  while (corners.length > 3) {
    const areas = corners.map(([x, y], at) => {
      const [before, after] = [corners.at(at - 1), corners[(at + 1) % corners.length]];
      return Math.abs((before[0] - x) * (after[1] - y) - (after[0] - x) * (before[1] - y));
    });
    const least = Math.min(...areas);
    if (least > 1 && corners.length <= MOST_CORNERS) break;
    corners.splice(areas.indexOf(least), 1);
  }
  return corners;
}
