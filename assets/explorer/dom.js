// Small helpers for the page. Names come from users' files, so text only ever enters as a text node.

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

function button(text, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, text);
}

function swatch(colour, shape = "dot") {
  const mark = element("i", { class: `swatch ${shape}`, "aria-hidden": "true" });
  if (colour) mark.style.background = colour;
  return mark;
}

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en-GB")} ${count === 1 ? one : many}`;
const fixed = (value, digits) => (value === null || value === undefined ? "" : value.toFixed(digits));
const signed = (value) => (value >= 0.05 ? "+" : value <= -0.05 ? "−" : "") + Math.abs(value).toFixed(1);

function save(blob, name) {
  const url = URL.createObjectURL(blob);
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10000);
}

/** Sorts by the column whose heading is pressed. Figures sort as numbers, and empty cells go last. */
function makeSortable(table) {
  const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  headings.forEach((heading, column) => {
    const sort = () => {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const text = (row) => (row.cells[column].dataset.value ?? row.cells[column].textContent).trim();
      const order = (a, b) => (Number.isNaN(a - b) ? a.localeCompare(b) : a - b);
      const rows = [...table.tBodies[0].rows];
      rows.sort((a, b) => !text(a) - !text(b) || direction * order(text(a), text(b)));
      table.tBodies[0].append(...rows);
    };
    fill(heading, button(heading.textContent, sort));
  });
}
