// Each class's figures under both models. Choosing a row focuses the maps on it.

function classTable(explorer) {
  const { scene } = explorer;
  const scroller = element("div", { class: "scroller" });
  const introduction =
    "Accuracy is the share of photos named rightly, and the gap is the true distance between the two centres. Press a heading to sort, or a row to find it on the map.";
  const root = element(
    "section",
    { class: "classes" },
    element("h2", {}, "Class by class"),
    element("p", { class: "muted" }, introduction),
    scroller,
  );
  let rows = new Map();

  function build(scope) {
    const figures = scene.models.map((model) => model.scopes[scope].classes);
    const titles = scene.models.map((model) => model.title);
    const measured = [0, 1].filter((side) => figures[side].distance.some((value) => value !== null));
    const number = (value, text) => element("td", { class: "number", "data-value": value ?? "" }, text);
    const heading = (text, attributes) => element("th", { scope: "col", ...attributes }, text);
    rows = new Map(
      scene.classesIn(scope).map((label) => {
        const [before, after] = figures.map(({ accuracy }) => accuracy[label]);
        const change = number(after - before, signed(after - before));
        if (after !== before) change.classList.add(after > before ? "better" : "worse");
        const focus = () => {
          explorer.focusOn([label]);
          explorer.stage.scrollIntoView({ block: "end", behavior: "smooth" });
        };
        const { name } = scene.classes[label];
        return [
          label,
          element(
            "tr",
            { onclick: focus },
            element(
              "th",
              { scope: "row", "data-value": name },
              button(name, null, { class: "quiet" }),
              seenBadge(scene, label),
            ),
            number(figures[0].photos[label], figures[0].photos[label].toLocaleString("en-GB")),
            [before, after].map((value) => number(value, value.toFixed(1))),
            change,
            measured.map((side) => number(figures[side].distance[label], fixed(figures[side].distance[label], 3))),
            figures.map((own) => element("td", {}, takenFor(scene, own.takenFor[label]))),
          ),
        ];
      }),
    );
    const groups = [
      ["", 2],
      ["Accuracy, %", 3],
      ["Gap", measured.length],
      ["Taken for (photos)", 2],
    ];
    const numeric = ["Photos", ...titles, "Change", ...measured.map((side) => titles[side])];
    const table = element(
      "table",
      { "aria-label": "Class by class" },
      element(
        "thead",
        {},
        element(
          "tr",
          { class: "groups" },
          groups.map(([text, colspan]) => colspan > 0 && heading(text, { colspan })),
        ),
        element(
          "tr",
          {},
          heading(colouringTitles(scene).species),
          numeric.map((text) => heading(text, { class: "number" })),
          titles.map((text) => heading(text)),
        ),
      ),
      element("tbody", {}, [...rows.values()]),
    );
    makeSortable(table);
    fill(scroller, table);
  }

  return {
    root,
    update(changed) {
      if (changed("show")) build(explorer.view.show);
      if (!changed("show", "species")) return;
      for (const [label, row] of rows) row.classList.toggle("chosen", explorer.view.species.includes(label));
    },
  };
}
