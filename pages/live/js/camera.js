// The camera of a 3-D figure: kept across updates, shared with linked views, or following a pose.
import { ORIGIN, Viewpoint, drawsInSoftware, list, point } from "../viewpoint.js";
import { last, publish, subscribe } from "./bus.js";
import { handleAt, isStill } from "./handles.js";
import { apply, cross, transpose, unit } from "./rotation.js";

const DEGREES_PER_PIXEL = 0.55;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Without a GPU, smoothing the edges makes a frame three times as slow, and the page waits for every frame.
// Plotly has no setting for it, so the views that follow a pose get their context without.
const { getContext } = HTMLCanvasElement.prototype;
let hasGpu;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  if (!options?.antialias || !this.closest(".figure .fixed")) return getContext.call(this, kind, options);
  hasGpu ??= !drawsInSoftware(getContext.call(document.createElement("canvas"), kind));
  return getContext.call(this, kind, { ...options, antialias: hasGpu });
};

export class Camera {
  #view;
  #home;
  #opening;
  #goal;

  constructor(figure, { posed, group }) {
    Object.assign(this, { figure, posed });
    this.#view = new Viewpoint(group, figure.signal);
    if (posed === "turn") this.#grip();
  }

  before({ layout }) {
    const { eye, up } = layout.scene.camera;
    if (this.#opening !== JSON.stringify([eye, up])) {
      this.#opening = JSON.stringify([eye, up]);
      // Plotly fits a scene to its height, so a tall view must stand further back.
      const back = Math.max(1, layout.height / layout.width);
      this.#home = { center: ORIGIN, up, eye: point(list(eye).map((part) => part * back)) };
    }
    this.#goal ??= JSON.stringify(this.#home);
    this.#view.camera ??= this.posed === "turn" && last("pose") ? this.#facing(last("pose")) : this.#home;
    layout.scene.camera = structuredClone(this.#view.camera);
    if (this.posed) this.figure.plot.classList.add("fixed");
  }

  start() {
    const { plot, report } = this.figure;
    this.#view.attach(plot, { fixed: Boolean(this.posed) });
    // Plotly reports a 3-D click on every frame that a button is down, and none for a finger.
    let down;
    plot.addEventListener("pointerdown", (event) => (down = event));
    plot.addEventListener("pointerup", (event) => {
      const handle = down && isStill(down, event) && handleAt(plot._fullData, this.#projection(), event);
      if (handle) report({ kind: "pick", index: handle.index });
    });
    if (this.posed === "turn" && last("pose")) this.#view.move(this.#facing(last("pose")));
  }

  // `focus` is a camera to fly to; null is the whole shape.
  after({ focus = null }) {
    // Plotly draws every frame a second time, for hovering, and has no setting to stop that.
    if (this.posed) this.figure.plot._fullLayout.scene._scene?.glplot?.objects.forEach((object) => (object.drawPick = null));
    const goal = JSON.stringify(focus ?? this.#home);
    if (goal !== this.#goal) this.#view.fly(focus ?? this.#home);
    this.#goal = goal;
  }

  // Where on the screen a trace's point is drawn.
  #projection() {
    const { dataScale, glplot } = this.figure.plot._fullLayout.scene._scene;
    const { model, view, projection } = glplot.cameraParams;
    const box = glplot.canvas.getBoundingClientRect();
    const times = (vector, matrix) => vector.map((_, row) => vector.reduce((sum, part, i) => sum + matrix[4 * i + row] * part, 0));
    return (trace, index) => {
      const place = [..."xyz"].map((axis, i) => trace[axis][index] * dataScale[i]);
      const [x, y, , w] = [model, view, projection].reduce(times, [...place, 1]);
      return [box.left + (box.width * (1 + x / w)) / 2, box.top + (box.height * (1 - y / w)) / 2];
    };
  }

  // Turning the camera the other way shows the pose without sending the mesh to the GPU again.
  #facing(pose) {
    const back = (vector) => point(apply(transpose(pose), list(vector)));
    return { center: ORIGIN, eye: back(this.#home.eye), up: back(this.#home.up) };
  }

  #grip() {
    const { element, signal } = this.figure;
    subscribe("pose", (pose) => this.#home && this.#view.move(this.#facing(pose)), signal);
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
    element.onpointerup = element.onpointercancel = () => {
      if (before) publish("let go");
      before = null;
    };
    element.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      turn(...ARROWS[event.key].map((step) => (step * 10) / DEGREES_PER_PIXEL));
      publish("let go");
    };
  }
}
