// Keeps the subject of the tour's step between the header and the tour's bar, until the viewer takes over.
// A page arrives piece by piece, and each piece may move the subject, so one scroll would not do.

const MARGIN = 8;
const MILLISECONDS = 200;
const ACTS = ["wheel", "pointerdown", "keydown"];

let following = { words: "", stop: () => {} };

/** @param {string} id */
function byTestId(id) {
  return document.querySelector(`[data-testid="${id}"]`);
}

/**
 * In the page, or in one of its components.
 * @param {Element} main
 * @param {string} selector
 */
function find(main, selector) {
  const roots = [main, ...[...main.querySelectorAll(".stBidiComponent *")].map((host) => host.shadowRoot)];
  return roots.map((root) => root?.querySelector(selector)).find(Boolean);
}

/**
 * Scrolls as little as it can from the page's top. Of a subject that is too tall, the top is shown.
 * @param {string} selector
 */
function reveal(selector) {
  const [bar, header] = ["stBottom", "stHeader"].map((id) => byTestId(id)?.getBoundingClientRect());
  const main = document.querySelector(".stMain");
  const subject = main && find(main, selector)?.getBoundingClientRect();
  if (!(main && bar && header && subject?.height)) return;
  main.scrollTop += Math.min(subject.bottom + MARGIN - bar.top, subject.top - MARGIN - header.bottom);
}

/**
 * New words start afresh, as when a photo has taken the place of a sketch.
 * @param {{data: {words: string, subject: string}}} component
 */
export default function ({ data }) {
  if (following.words !== data.words) {
    following.stop();
    const timer = setInterval(reveal, MILLISECONDS, data.subject);
    following = { words: data.words, stop: () => clearInterval(timer) };
    for (const act of ACTS) addEventListener(act, following.stop, { capture: true, once: true });
  }
  return () => {
    following.stop();
    following.words = "";
  };
}
