// Find classes by any part of their name, and isolate one or all of them.

function searchBox(explorer) {
  const { scene } = explorer;
  const [prompt, list] = [`Search ${scene.nouns[1]}`, element("ul", { id: "matches", role: "listbox", hidden: "" })];
  const input = element("input", {
    type: "search",
    role: "combobox",
    placeholder: prompt,
    autocomplete: "off",
    "aria-label": prompt,
    "aria-controls": "matches",
    "aria-expanded": "false",
  });
  let [options, active] = [[], 0];

  const close = () => {
    list.hidden = true;
    input.setAttribute("aria-expanded", "false");
  };
  const choose = ({ labels }) => {
    input.value = "";
    close();
    explorer.focusOn([...new Set([...explorer.view.species, ...labels])]);
  };
  const show = () => {
    const rows = options.map((option, place) => {
      const attributes = { id: `match-${place}`, role: "option", "aria-selected": place === active };
      return element("li", { ...attributes, onclick: () => choose(option) }, option.text, option.badge);
    });
    fill(list, rows.length ? rows : element("li", { class: "muted" }, "No name matches. Try part of a word."));
    list.hidden = false;
    input.setAttribute("aria-expanded", "true");
    input.setAttribute("aria-activedescendant", `match-${active}`);
    if (rows.length) list.scrollTop = rows[active].offsetTop - list.clientHeight / 2;
  };
  const match = () => {
    const words = input.value
      .toLowerCase()
      .split(/[\s-]+/)
      .filter(Boolean);
    const { classes } = scene;
    const isShown = (label) => scene.includes(explorer.view.show, label);
    const labels = [...new Set(scene.scopeOrder.flatMap((scope) => scene.classesIn(scope)))]
      .filter((label) => words.every((word) => classes[label].name.toLowerCase().includes(word)))
      .sort((a, b) => isShown(b) - isShown(a) || classes[a].name.localeCompare(classes[b].name));
    options = labels.map((label) => ({ text: classes[label].name, badge: seenBadge(scene, label), labels: [label] }));
    const shown = labels.filter(isShown);
    const isExact = shown.some((label) => classes[label].name.toLowerCase() === words.join(" "));
    if (words.length && shown.length > 1 && !isExact)
      options.unshift({ text: `All ${shown.length} on the map`, labels: shown });
    active = 0;
    show();
  };

  input.oninput = input.onclick = match;
  input.onblur = close;
  list.onmousedown = (event) => event.preventDefault(); // keeps the list open until the click lands
  input.onkeydown = (event) => {
    if (!list.hidden) event.stopPropagation(); // Escape closes the list first, and leaves the selection alone
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) event.preventDefault();
    if (step && list.hidden) match();
    else if (step && options.length) {
      active = (active + step + options.length) % options.length;
      show();
    } else if (event.key === "Enter" && !list.hidden && options.length) choose(options[active]);
    else if (event.key === "Escape") {
      event.preventDefault(); // the browser's own clearing counts as typing, which would open the list again
      input.value = "";
      close();
    }
  };
  return element("div", { class: "search" }, input, list);
}
