// The camera of a 3-D figure: kept across updates, shared with linked views, or following a pose.
import { last, publish, subscribe } from "./bus.js";
import { apply, cross, transpose, unit } from "./rotation.js";

const DEGREES_PER_PIXEL = 0.55;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FLIGHT_MS = 500;
const SOFTWARE_FRAME_MS = 95;

const list = ({ x, y, z }) => [x, y, z];
const point = ([x, y, z]) => ({ x, y, z });
const ORIGIN = point([0, 0, 0]);

export class Camera {
  #home;
  #current;
  #focus;
  #following = false;
  #software = false;

  constructor(figure, { posed, group }) {
    Object.assign(this, { figure, posed, group });
    if (posed === "turn") this.#grip();
    if (group) subscribe(`camera ${group}`, ({ from, camera }) => from !== this && this.#move(camera), figure.signal);
  }

  before({ layout }) {
    // Plotly fits a scene to its height, so a tall view must stand further back.
    const { eye, up } = layout.scene.camera;
    const back = Math.max(1, layout.height / layout.width);
    this.#home ??= { center: ORIGIN, up, eye: point(list(eye).map((part) => part * back)) };
    this.#current ??= this.posed === "turn" && last("pose") ? this.#facing(last("pose")) : this.#home;
    layout.scene.camera = structuredClone(this.#current);
    if (this.posed) this.figure.plot.classList.add("fixed");
  }

  start() {
    const { plot, channel } = this.figure;
    const gl = plot.querySelector("canvas")?.getContext("webgl");
    const renderer = gl?.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
    this.#software = Boolean(renderer) && /swiftshader|llvmpipe|basic render/i.test(gl.getParameter(renderer));
    const moved = (change) => {
      if (!change["scene.camera"] || this.posed || this.#following) return;
      this.#current = change["scene.camera"];
      if (this.group) publish(`camera ${this.group}`, { from: this, camera: this.#current });
    };
    plot.on("plotly_relayouting", moved);
    plot.on("plotly_relayout", moved);
    // Plotly reports a 3-D click on every frame that the button is down, and at the start of a drag.
    let hovered, down;
    plot.on("plotly_hover", ({ points }) => (hovered = points[0]));
    plot.on("plotly_unhover", () => (hovered = null));
    plot.addEventListener("pointerdown", (event) => (down = event));
    plot.addEventListener("pointerup", ({ x, y }) => {
      if (hovered?.data.meta?.handle && down && Math.hypot(x - down.x, y - down.y) < 4)
        channel.send({ gesture: "pick", index: hovered.pointNumber });
    });
    if (this.posed === "turn" && last("pose")) this.#move(this.#facing(last("pose")));
  }

  // `focus` is a camera to fly to; null is the whole shape.
  after({ focus = null }) {
    // Plotly draws every frame a second time, for hovering, and has no setting to stop that.
    if (this.posed) this.figure.plot._fullLayout.scene._scene?.glplot?.objects.forEach((object) => (object.drawPick = null));
    if (JSON.stringify(focus) === JSON.stringify(this.#focus ?? null)) return;
    this.#focus = focus;
    this.#fly(focus ?? this.#home);
  }

  #fly(to) {
    const [from, start] = [this.#current, performance.now()];
    const step = () => {
      const done = Math.min(1, (performance.now() - start) / FLIGHT_MS);
      const eased = (1 - Math.cos(Math.PI * done)) / 2;
      const blend = (key) => point(list(from[key]).map((part, i) => part + eased * (list(to[key])[i] - part)));
      this.#move({ center: blend("center"), eye: blend("eye"), up: blend("up") });
      if (done < 1) requestAnimationFrame(step);
    };
    step();
  }

  // Turning the camera the other way shows the pose without sending the mesh to the GPU again.
  #facing(pose) {
    const back = (vector) => point(apply(transpose(pose), list(vector)));
    return { center: ORIGIN, eye: back(this.#home.eye), up: back(this.#home.up) };
  }

  async #move(camera) {
    this.#current = camera;
    if (this.#following) return;
    this.#following = true;
    for (let shown; shown !== this.#current && this.figure.ready; ) {
      shown = this.#current;
      await Plotly.relayout(this.figure.plot, { "scene.camera": structuredClone(shown) });
      // Without a GPU, drawing flat out would leave no time to show Python's answers.
      await new Promise((resume) => (this.#software ? setTimeout(resume, SOFTWARE_FRAME_MS) : requestAnimationFrame(resume)));
    }
    this.#following = false;
  }

  #grip() {
    const { element, signal } = this.figure;
    subscribe("pose", (pose) => this.#home && this.#move(this.#facing(pose)), signal);
    element.classList.add("turnable");
    element.tabIndex = 0;
    const turn = (dx, dy) => {
      if (!this.#home || !(dx || dy)) return;
      const right = unit(cross(list(this.#home.up), list(this.#home.eye)));
      const up = unit(cross(list(this.#home.eye), right));
      const axis = up.map((part, i) => part * dx + right[i] * dy);
      publish("turn", { axis, degrees: Math.hypot(dx, dy) * DEGREES_PER_PIXEL });
    };
    let before;
    element.onpointerdown = (event) => {
      if (event.target.closest(".modebar")) return;
      element.setPointerCapture(event.pointerId);
      before = event;
    };
    element.onpointermove = (event) => {
      if (!element.hasPointerCapture(event.pointerId) || event.pointerId !== before?.pointerId) return;
      turn(event.x - before.x, event.y - before.y);
      before = event;
    };
    element.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      turn(...ARROWS[event.key].map((step) => (step * 10) / DEGREES_PER_PIXEL));
    };
  }
}
