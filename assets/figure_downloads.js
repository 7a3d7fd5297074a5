// Gives each chart two buttons that save it for a paper. The page's own Plotly draws the file, as the chart is zoomed.
(() => {
  if (window.offersFigureDownloads) return;
  window.offersFigureDownloads = true;

  const INK = "#1F2933";
  const PADDING = 12;
  const PNG_WIDTH = 2400; // 300 dots an inch across a page
  const AXIS = { automargin: true, gridcolor: "#E4E7EB", zeroline: false, title: { standoff: 8 } };

  function onWhite(layout) {
    const paper = {
      font: { family: "Arial, Helvetica, sans-serif", size: 13, color: INK },
      colorway: layout.template?.layout?.colorway,
      plot_bgcolor: "white",
      title: { x: 0.01, xanchor: "left" },
      xaxis: { ...AXIS, showgrid: false },
      yaxis: AXIS,
    };
    const margin = { pad: 4, ...layout.margin };
    for (const side of "lrtb") margin[side] = (margin[side] ?? 30) + PADDING;
    return { ...layout, margin, paper_bgcolor: "white", template: { layout: paper } };
  }

  function save(frame, format) {
    const { data, layout } = frame.querySelector(".js-plotly-plot");
    const [width, height] = [layout.width, layout.height].map((side) => Math.round(side) + 2 * PADDING);
    const words = frame.ariaLabel?.toLowerCase().replaceAll("'", "").match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
    const scale = format === "png" ? Math.max(3, Math.ceil(PNG_WIDTH / width)) : 1;
    const filename = words.slice(0, 12).join("-");
    window.Plotly.downloadImage({ data, layout: onWhite(layout) }, { format, width, height, scale, filename });
  }

  function addButtons(frame) {
    const buttons = Object.assign(document.createElement("div"), { className: "figure-downloads" });
    for (const format of ["svg", "png"]) {
      const name = format.toUpperCase();
      const button = Object.assign(document.createElement("button"), { textContent: name });
      button.title = button.ariaLabel = `Download as ${name}`;
      button.onclick = () => save(frame, format);
      buttons.append(button);
    }
    frame.append(buttons);
  }

  const offer = () => document.querySelectorAll(".stPlotlyChart:not(:has(> .figure-downloads))").forEach(addButtons);
  new MutationObserver(offer).observe(document.body, { childList: true, subtree: true });
  offer();
})();
