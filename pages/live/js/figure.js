// A Plotly figure that is updated in place, so that it keeps its camera and can be handled live.
import { Camera } from "./camera.js";
import { Handles } from "./handles.js";
import { Highlight } from "./highlight.js";
import { Film } from "./player.js";

export class Figure {
  #shown;
  #wanted;
  #drawing = false;

  constructor(element, data, report, signal) {
    Object.assign(this, { element, report, signal });
    element.className = "figure";
    element.dataset.name = data.name;
    this.plot = element.appendChild(document.createElement("div"));
    this.parts = data.spatial ? [new Camera(this, data)] : [new Handles(this), new Film(this)];
    this.parts.push(new Highlight(this));
    const resizing = new ResizeObserver(() => this.#draw());
    resizing.observe(element);
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      // A browser has few WebGL contexts to give, and is slow to take them back unasked.
      const contexts = [...element.querySelectorAll("canvas")].map((canvas) => canvas.getContext("webgl"));
      window.Plotly?.purge(this.plot);
      contexts.forEach((context) => context?.getExtension("WEBGL_lose_context")?.loseContext());
    });
  }

  get ready() {
    return this.#shown !== undefined && !this.signal.aborted;
  }

  update(data) {
    this.#wanted = data;
    Object.assign(this.element, { role: "group", ariaLabel: data.label });
    this.element.dataset.prompt = data.prompt ?? "";
    return this.#draw();
  }

  async #draw() {
    if (this.#drawing) return;
    this.#drawing = true;
    try {
      await window.plotlyLoaded;
      // Whatever arrives during a drawing is drawn next, and only its newest.
      while (!this.signal.aborted && this.element.clientWidth && this.#appearance() !== this.#shown) {
        const appearance = this.#appearance();
        await this.#react(this.#wanted);
        this.#shown = appearance;
      }
      if (this.ready) this.parts.forEach((part) => part.after?.(this.#wanted));
    } finally {
      this.#drawing = false;
    }
  }

  #appearance() {
    const { clientWidth, clientHeight } = this.element;
    return [getComputedStyle(this.element).color, clientWidth, clientHeight, this.#wanted.content].join();
  }

  async #react(data) {
    const figure = JSON.parse(data.content);
    const style = getComputedStyle(this.element);
    const background = style.getPropertyValue("--st-background-color");
    Object.assign(figure.layout, {
      width: this.element.clientWidth,
      height: this.element.clientHeight,
      font: { color: style.color, family: style.fontFamily, size: 12 },
      modebar: { bgcolor: "transparent", color: "#8a919c", activecolor: style.color },
      hoverlabel: { bgcolor: background, bordercolor: "#8a919c", font: { color: style.color } },
    });
    if (!data.spatial) Object.assign(figure.layout, { dragmode: false, hovermode: "closest" });
    this.parts.forEach((part) => part.before?.(figure));
    const first = this.#shown === undefined;
    await Plotly.react(this.plot, figure.data, figure.layout, {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      doubleClick: false,
      scrollZoom: data.spatial && !data.posed,
      plotGlPixelRatio: devicePixelRatio,
      modeBarButtons: [[this.#downloadButton(data.name)]],
    });
    if (first && !this.signal.aborted) this.parts.forEach((part) => part.start?.());
  }

  // The figure is transparent on the page, but a picture needs the page's colour behind its text.
  #downloadButton(filename) {
    this.button ??= {
      name: "download",
      title: "Download as a picture",
      icon: Plotly.Icons.camera,
      click: ({ data, layout }) => {
        const paper_bgcolor = getComputedStyle(this.element).getPropertyValue("--st-background-color");
        const size = { width: layout.width, height: layout.height, scale: 2 };
        Plotly.downloadImage({ data, layout: { ...layout, paper_bgcolor } }, { format: "png", filename, ...size });
      },
    };
    return this.button;
  }
}
