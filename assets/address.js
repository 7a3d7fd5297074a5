// The browser's half of the rule for the address. app/widgets/common/address.py has the other, and states the rule.
//
// Streamlit adds a history entry whenever the server corrects the address, and hands one page's parameters to the
// next. Only after Back does it let the address decide every field. So a link is followed here as if by Back, and
// Streamlit's writes amend the entry that is open.

const MENU_LINKS = ["stTopNavLink", "stTopNavDropdownLink", "stSidebarNavLink"].map(byTestId).join();
const OTHER_LINKS = `${byTestId("stPageLink-NavLink")}:not([disabled], [target="_blank"]), ${byTestId("stLogoLink")}`;
// A page's script writes with `history.state`, which is this. Streamlit writes with an empty state.
const STATE = { fromScript: true };
const ROOT = new URL("./", location.href);

/** @type {Map<string, string>} Each page's query, as the viewer left it. */
const queries = new Map();
let hasActed = false;

/** @param {string} id */
function byTestId(id) {
  return `[data-testid="${id}"]`;
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {URL} url
 */
function write(how, url) {
  History.prototype[how].call(history, STATE, "", url);
  queries.set(url.pathname, url.search);
}

/** Has the page's scripts bring the address up to date, and gives the parameters that are theirs. */
function askScripts() {
  /** @type {string[]} */
  const names = [];
  dispatchEvent(new CustomEvent("zsl-address", { detail: names }));
  return names;
}

/** @type {History["pushState"]} */
function amend(state, _, address) {
  const url = new URL(address ?? location.href, location.href);
  if (url.pathname !== location.pathname) {
    // Unless the viewer has asked for it, this is a late word from the page that was just left.
    write(hasActed ? "pushState" : "replaceState", url);
    return;
  }
  // Streamlit keeps a copy of the address, which lacks what scripts have written since.
  for (const name of state?.fromScript ? [] : askScripts()) {
    const values = new URLSearchParams(location.search).getAll(name);
    url.searchParams.delete(name);
    for (const value of values) url.searchParams.append(name, value);
  }
  write("replaceState", url);
}

/** @param {string} address Whole, or from the app's root. */
function go(address) {
  const url = new URL(address, ROOT);
  askScripts();
  write(url.href === location.href ? "replaceState" : "pushState", url);
  dispatchEvent(new PopStateEvent("popstate", { state: STATE }));
}

/**
 * The menu opens a page as it was left, and the open page afresh.
 * @param {Element} link
 */
function goByMenu(link) {
  const url = new URL(link.getAttribute("href") ?? "", ROOT);
  if (url.pathname !== location.pathname) url.search = queries.get(url.pathname) ?? "";
  url.searchParams.delete("tour");
  // In a narrow window the menu covers the page.
  const closer = link.closest(byTestId("stSidebar"))?.querySelector(`${byTestId("stSidebarCollapseButton")} button`);
  if (closer instanceof HTMLElement) closer.click();
  else link.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
  go(url.href);
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest(`${MENU_LINKS}, ${OTHER_LINKS}`);
  if (!link) return;
  event.stopPropagation();
  if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the browser opens another tab
  event.preventDefault();
  if (link.matches(MENU_LINKS)) goByMenu(link);
  else go(link.getAttribute("href") ?? "");
}

export default function () {
  if (Object.hasOwn(history, "pushState")) return;
  history.pushState = history.replaceState = amend;
  write("replaceState", new URL(location.href));
  addEventListener("click", followLink, true);
  addEventListener("zsl-go", (event) => go(/** @type {CustomEvent<string>} */ (event).detail));
  addEventListener("popstate", () => {
    hasActed = false;
    write("replaceState", new URL(location.href));
  });
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, () => (hasActed = true), true);
  }
}
