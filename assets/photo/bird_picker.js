// The whole photo: click a bird that was found, or drag a box around one.

const LEAST_DRAG = 12;

export default function ({ parentElement, data, setTriggerValue }) {
  const frame = framedPicture(freshRoot(parentElement, "picker"), data, "The whole photo");
  const crop = element("div", frame, "crop");
  crop.hidden = !data.within;
  if (data.within) place(crop, data.within, data.view);
  data.birds.forEach((box, number) => {
    const bird = place(element("button", frame, number === data.chosen ? "bird chosen" : "bird"), box, data.view);
    element("span", bird, "tag", `Bird ${number + 1}`);
    bird.onclick = () => setTriggerValue("picked", number);
  });

  function inPhoto({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const share = (value) => Math.min(1, Math.max(0, value));
    return [share((clientX - left) / width) * data.view[2], share((clientY - top) / height) * data.view[3]];
  }

  let start = null;
  let dragged = null;
  frame.onpointerdown = (event) => ([start, dragged] = [event, null]);
  frame.onpointermove = (event) => {
    if (!start || !event.buttons) return;
    if (Math.min(Math.abs(event.clientX - start.clientX), Math.abs(event.clientY - start.clientY)) < LEAST_DRAG) return;
    // Capturing only now leaves a plain click to the bird under it.
    frame.setPointerCapture(event.pointerId);
    const [[x0, y0], [x1, y1]] = [inPhoto(start), inPhoto(event)];
    dragged = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
    place(crop, dragged, data.view).hidden = false;
  };
  frame.onpointerup = () => {
    if (dragged) setTriggerValue("cropped", dragged);
    start = dragged = null;
  };
}
