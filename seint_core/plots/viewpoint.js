// Keeps 3-D views on one camera, and flies them to another. The report carries this file; the app serves it.

const FLIGHT_MS = 900;
const SOFTWARE_FRAME_MS = 95;
// A shape lies within 0.5 of the origin, so an eye this far from any part of it is outside it.
const CLEAR = 1.1;

export const list = ({ x, y, z }) => [x, y, z];
export const point = ([x, y, z]) => ({ x, y, z });
export const ORIGIN = point([0, 0, 0]);

export function drawsInSoftware(gl) {
  const renderer = gl?.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
  return Boolean(renderer) && /swiftshader|llvmpipe|basic render/i.test(gl.getParameter(renderer));
}

const groups = new Map();

export class Viewpoint {
  camera;
  #plot;
  #group;
  #flight;
  #following = false;
  #software = false;

  // Views that name one `group` turn together, until `signal` ends this one.
  constructor(group, signal) {
    if (group && !groups.has(group)) groups.set(group, new Set());
    this.#group = (groups.get(group) ?? new Set()).add(this);
    signal?.addEventListener("abort", () => {
      this.#group.delete(this);
      this.#plot = null;
    });
  }

  // Call once the plot is drawn. Unless it is `fixed`, the user's hand on it leads the group.
  attach(plot, { fixed = false } = {}) {
    this.#plot = plot;
    this.#software = drawsInSoftware(plot.querySelector("canvas")?.getContext("webgl"));
    if (fixed) return;
    const lead = ({ "scene.camera": camera }) => {
      // Plotly reports our own moves too, and the views would echo each other for ever.
      if (!camera || this.#following) return;
      this.camera = camera;
      this.#group.forEach((view) => view !== this && view.move(camera));
    };
    plot.on("plotly_relayouting", lead);
    plot.on("plotly_relayout", lead);
    const land = () => this.#group.forEach((view) => cancelAnimationFrame(view.#flight));
    for (const event of ["pointerdown", "wheel"]) plot.addEventListener(event, land, { capture: true, passive: true });
  }

  async move(camera) {
    this.camera = camera;
    if (this.#following) return;
    this.#following = true;
    for (let shown; shown !== this.camera && this.#plot; ) {
      shown = this.camera;
      await Plotly.relayout(this.#plot, { "scene.camera": structuredClone(shown) });
      // Without a GPU, drawing flat out would leave no time for anything else.
      await new Promise((resume) => (this.#software ? setTimeout(resume, SOFTWARE_FRAME_MS) : requestAnimationFrame(resume)));
    }
    this.#following = false;
  }

  fly(to) {
    const [at, start] = [route(this.camera, to), performance.now()];
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : FLIGHT_MS;
    const step = () => {
      const time = performance.now() - start;
      this.move(time < duration ? at((1 - Math.cos((Math.PI * time) / duration)) / 2) : to);
      if (time < duration) this.#flight = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#flight);
    step();
  }
}

const mix = (a, b, share) => a.map((part, i) => part + share * (b[i] - part));
const minus = (a, b) => a.map((part, i) => part - b[i]);
const dot = (a, b) => a.reduce((sum, part, i) => sum + part * b[i], 0);
const times = (a, factor) => a.map((part) => part * factor);
const unit = (a) => times(a, 1 / Math.hypot(...a));
const across = (a, axis) => minus(a, times(axis, dot(a, axis)));

// The camera at each share of the way: back along the line of sight, round the outside, then in.
export function route(from, to) {
  const [a, b] = [from, to].map(({ center, eye, up }) => {
    const offset = minus(list(eye), list(center));
    return { center: list(center), side: unit(offset), distance: Math.hypot(...offset), up: list(up) };
  });
  const angle = Math.acos(Math.max(-1, Math.min(1, dot(a.side, b.side))));
  // Straight across, any way round will do.
  const way = unit(across(Math.sin(angle) > 1e-4 ? b.side : a.up, a.side));
  const [out, back] = [a, b].map(({ distance }) => Math.max(CLEAR, distance));
  const legs = [out - a.distance, angle / 2 + Math.hypot(out - back, ...minus(a.center, b.center)), back - b.distance];
  return (share) => {
    let left = share * (legs[0] + legs[1] + legs[2]);
    const [leaving, circling, arriving] = legs.map((leg) => {
      const gone = Math.min(leg, left);
      left -= gone;
      return gone;
    });
    const turned = legs[1] ? circling / legs[1] : 1;
    const side = minus(times(a.side, Math.cos(turned * angle)), times(way, -Math.sin(turned * angle)));
    const center = mix(a.center, b.center, turned);
    const distance = a.distance + leaving + turned * (back - out) - arriving;
    return { center: point(center), eye: point(minus(center, times(side, -distance))), up: point(mix(a.up, b.up, turned)) };
  };
}
