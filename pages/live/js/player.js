// Plays films. A 2-D trace with `meta.film` holds base64 float32 [axis][step][point];
// it shows its points at the player's step or, as a `trail`, the path of each one so far.
import { last, publish, subscribe } from "./bus.js";
import { rangeInput } from "./slider.js";

const LENGTH_MS = 7000;
const LOOP_MS = 2000;
const REST_MS = 900;

const unpacked = new WeakMap();

function axesOf(film) {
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

// Calls `show` on every frame with the milliseconds played, until it returns false. Returns a way to stop it.
function play(show) {
  let [request, played, before] = [null, 0, performance.now()];
  const frame = () => {
    const now = performance.now();
    // The figures may still be loading, and a slow frame should not skip what it missed.
    if (window.Plotly) played += Math.min(now - before, 100);
    before = now;
    if (show(played)) request = requestAnimationFrame(frame);
  };
  frame();
  return () => cancelAnimationFrame(request);
}

const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

// The part of a figure that shows its films at the player's step or, if they `loop`, at a step of its own.
export class Film {
  #step;
  #looping = false;

  constructor(figure) {
    this.figure = figure;
    subscribe("playhead", (step) => this.#looping || this.#show(step), figure.signal);
  }

  before({ data }) {
    const loop = loopIn(data);
    this.#step = !loop ? (last("playhead") ?? 0) : this.#looping ? this.#step : loop.steps - 1;
    for (const trace of data) Object.assign(trace, this.#frame(trace));
  }

  after() {
    if (!loopIn(this.figure.plot.data)) this.#show(last("playhead") ?? 0);
    else if (!this.#looping && wantsMotion()) this.#loop();
  }

  // It rests at each end, under the pointer, and while the hand is at work elsewhere.
  #loop() {
    const { plot, element } = this.figure;
    let [time, before] = [0, 0];
    play((played) => {
      const loop = this.figure.ready && loopIn(plot.data);
      if (!element.matches(":hover") && !document.querySelector(".grip")) time = (time + played - before) % (LOOP_MS + 2 * REST_MS);
      before = played;
      if (loop) this.#show(Math.round((loop.steps - 1) * Math.min(1, Math.max(0, (time - REST_MS) / LOOP_MS))));
      return (this.#looping = Boolean(loop));
    });
  }

  #show(step) {
    const { plot, ready } = this.figure;
    if (!ready || step === this.#step) return;
    this.#step = step;
    const indices = [...plot.data.keys()].filter((index) => plot.data[index].meta?.film);
    const frames = indices.map((index) => this.#frame(plot.data[index]));
    if (indices.length) Plotly.restyle(plot, { x: frames.map(({ x }) => x), y: frames.map(({ y }) => y) }, indices);
  }

  #frame({ meta }) {
    if (!meta?.film) return {};
    const [x, y] = axesOf(meta.film).map((steps) => positions(steps, this.#step, meta.film.trail));
    return { x, y };
  }
}

const loopIn = (traces) => traces.find((trace) => trace.meta?.film?.loop)?.meta.film;

// The controls of the films that do not loop, which play in every figure at once.
export class Player {
  #stop = null;
  #step = 0;
  #take;

  constructor(element, { steps }, report, signal) {
    this.steps = steps;
    element.className = "pose";
    this.button = element.appendChild(document.createElement("button"));
    this.button.onclick = () => (this.#stop ? this.#pause() : this.#play());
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
    if (wantsMotion()) this.#play();
  }

  #show(step) {
    this.#step = step;
    this.slider.show(step);
    publish("playhead", step);
  }

  #pause() {
    this.#stop?.();
    this.#stop = null;
    this.button.textContent = this.#step < this.steps ? "Play" : "Replay";
  }

  #play() {
    // Most of a descent happens in its first steps, so those are given the most time.
    const start = this.#step < this.steps ? Math.sqrt(this.#step / this.steps) : 0;
    this.button.textContent = "Pause";
    this.#stop = play((played) => {
      const progress = Math.min(1, start + played / LENGTH_MS);
      this.#show(this.steps * progress ** 2);
      if (progress === 1) this.#pause();
      return progress < 1;
    });
  }
}
