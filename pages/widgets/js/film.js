// Plays a flow in every figure at once. A 2-D trace with `meta.film` holds base64 float32 [axis][step][point];
// it shows its points at the player's step or, as a `trail`, the path of each one so far.
import { last, publish, subscribe } from "./bus.js";
import { rangeInput } from "./slider.js";

const LENGTH_MS = 7000;

const unpacked = new WeakMap();

export function axesOf(film) {
  if (!unpacked.has(film)) {
    const values = new Float32Array(Uint8Array.from(atob(film.packed), (letter) => letter.charCodeAt(0)).buffer);
    const count = values.length / (2 * film.steps);
    const rows = Array.from({ length: 2 * film.steps }, (_, row) => [...values.subarray(row * count, (row + 1) * count)]);
    unpacked.set(film, [rows.slice(0, film.steps), rows.slice(film.steps)]);
  }
  return unpacked.get(film);
}

function positions(steps, step, trail) {
  const whole = Math.min(Math.floor(step), steps.length - 1);
  const [from, to] = [steps[whole], steps[whole + 1] ?? steps[whole]];
  const now = from.map((value, i) => value + (step - whole) * (to[i] - value));
  return trail ? now.flatMap((value, i) => [...steps.slice(0, whole + 1).map((past) => past[i]), value, null]) : now;
}

export class Film {
  constructor(figure) {
    this.figure = figure;
    subscribe("playhead", () => this.after(), figure.signal);
  }

  before({ data }) {
    this.shown = last("playhead");
    for (const trace of data) Object.assign(trace, this.#frame(trace));
  }

  after() {
    const { plot, ready } = this.figure;
    if (!ready || this.shown === last("playhead")) return;
    this.shown = last("playhead");
    const indices = [...plot.data.keys()].filter((index) => plot.data[index].meta?.film);
    const frames = indices.map((index) => this.#frame(plot.data[index]));
    if (indices.length) Plotly.restyle(plot, { x: frames.map(({ x }) => x), y: frames.map(({ y }) => y) }, indices);
  }

  #frame({ meta }) {
    if (!meta?.film) return {};
    const [x, y] = axesOf(meta.film).map((steps) => positions(steps, this.shown ?? 0, meta.film.trail));
    return { x, y };
  }
}

export class Player {
  #request = null;
  #step = 0;
  #take;

  constructor(element, { steps }, channel, signal) {
    this.steps = steps;
    element.className = "pose";
    this.button = element.appendChild(document.createElement("button"));
    this.button.onclick = () => (this.#request === null ? this.#play() : this.#pause());
    this.slider = rangeInput(element, "Step", 0, steps, (step) => `${step} of ${steps}`);
    this.slider.input.oninput = () => {
      this.#show(this.slider.input.valueAsNumber);
      this.#pause();
    };
    signal.addEventListener("abort", () => this.#pause());
  }

  // A new `take` plays from the start. Anything else, such as a turn of the target, keeps the step.
  update({ take }) {
    if (take === this.#take) return;
    this.#take = take;
    this.#show(this.steps);
    this.#pause();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.#play();
  }

  #show(step) {
    this.#step = step;
    this.slider.show(step);
    publish("playhead", step);
  }

  #pause() {
    cancelAnimationFrame(this.#request);
    this.#request = null;
    this.button.textContent = this.#step < this.steps ? "Play" : "Replay";
  }

  #play() {
    // Most of a descent happens in its first steps, so those are given the most time.
    let progress = this.#step < this.steps ? Math.sqrt(this.#step / this.steps) : 0;
    let before = performance.now();
    const frame = () => {
      const now = performance.now();
      // The figures may still be loading, and a slow frame should not skip what it missed.
      if (window.Plotly) progress = Math.min(1, progress + Math.min(now - before, 100) / LENGTH_MS);
      before = now;
      this.#show(this.steps * progress ** 2);
      if (progress < 1) this.#request = requestAnimationFrame(frame);
      else this.#pause();
    };
    this.button.textContent = "Pause";
    frame();
  }
}
