// Plays the `meta.frames` of a 2-D trace in a loop, resting at each end and under the pointer.
import { axesOf } from "./film.js";

const MOVE_MS = 2000;
const REST_MS = 900;

export class Animation {
  #frame = 0;
  #playing = false;

  constructor(figure) {
    this.figure = figure;
  }

  before({ data }) {
    const trace = data.find((candidate) => candidate.meta?.frames);
    if (trace && this.#playing) [trace.x, trace.y] = axesOf(trace.meta.frames).map((steps) => steps[this.#frame]);
  }

  after() {
    if (!this.#playing && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#play();
  }

  #play() {
    const { plot, element } = this.figure;
    let [elapsed, before] = [0, performance.now()];
    const step = () => {
      const index = this.figure.ready ? plot.data.findIndex((trace) => trace.meta?.frames) : -1;
      this.#playing = index >= 0;
      if (!this.#playing) return;
      const now = performance.now();
      if (!element.matches(":hover")) elapsed = (elapsed + now - before) % (MOVE_MS + 2 * REST_MS);
      before = now;
      const [x, y] = axesOf(plot.data[index].meta.frames);
      const frame = Math.round((x.length - 1) * Math.min(1, Math.max(0, (elapsed - REST_MS) / MOVE_MS)));
      if (frame !== this.#frame || plot.data[index].x !== x[frame]) Plotly.restyle(plot, { x: [x[frame]], y: [y[frame]] }, index);
      this.#frame = frame;
      requestAnimationFrame(step);
    };
    step();
  }
}
