// Hovering over a point of a trace with `meta.link` rings that point in every figure that shows it.
import { publish, subscribe } from "./bus.js";

export class Highlight {
  #lit = null;

  constructor(figure) {
    this.figure = figure;
    subscribe("hover", (point) => this.#light(point), figure.signal);
  }

  before({ data, layout }) {
    if (!data.some((trace) => trace.meta?.link)) return;
    const type = layout.scene ? "scatter3d" : "scatter";
    const marker = { symbol: "circle-open", size: layout.scene ? 10 : 20, color: layout.font.color, line: { width: 2.5 } };
    const empty = layout.scene ? { x: [], y: [], z: [] } : { x: [], y: [] };
    data.push({ type, name: "highlight", mode: "markers", marker, hoverinfo: "skip", showlegend: false, ...empty });
    this.#lit = null;
  }

  start() {
    const { plot, element } = this.figure;
    plot.on("plotly_hover", ({ points: [{ data, pointNumber }] }) => {
      if (data.meta?.link) publish("hover", { link: data.meta.link, index: pointNumber });
    });
    element.addEventListener("pointerleave", () => publish("hover", null));
  }

  #light(point) {
    const { plot, ready } = this.figure;
    // Restyling a 3-D figure makes it report the hover again.
    if (!ready || plot.data.at(-1)?.name !== "highlight" || JSON.stringify(point) === this.#lit) return;
    this.#lit = JSON.stringify(point);
    // Only the drawn traces hold their coordinates decoded.
    const traces = plot._fullData.filter((trace) => point && trace.meta?.link === point.link);
    const axes = plot.layout.scene ? "xyz" : "xy";
    const positions = [...axes].map((axis) => [axis, [traces.map((trace) => trace[axis][point.index])]]);
    requestAnimationFrame(() => this.figure.ready && Plotly.restyle(plot, Object.fromEntries(positions), plot.data.length - 1));
  }
}
