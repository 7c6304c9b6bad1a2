// Gestures on a 2-D figure. The points of a trace with `meta.handle` can be dragged along "x" or "xy".
// Python hears of a move, a pick (a click on a handle), a remove (a double click), a click and a stroke.
const GRAB_PIXELS = 16;
// A finger slips further than a mouse.
const STILL_PIXELS = { mouse: 3, pen: 8, touch: 12 };
const MAX_STROKE_POINTS = 800;

export const isStill = (down, now) => Math.hypot(now.x - down.x, now.y - down.y) <= (STILL_PIXELS[down.pointerType] ?? 3);

// The handle nearest to the pointer, if one is within reach. `project` gives a point's place on the screen.
export function handleAt(traces, project, pointer) {
  let nearest = null;
  traces.forEach((points, trace) => {
    if (!points.meta?.handle) return;
    for (let index = 0; index < points.x.length; index++) {
      const [x, y] = project(points, index);
      const gap = Math.hypot(x - pointer.x, y - pointer.y);
      if (gap < (nearest?.gap ?? GRAB_PIXELS)) nearest = { gap, trace, index, axes: points.meta.handle };
    }
  });
  return nearest;
}

export class Handles {
  #held = null;
  #enabled = false;
  #sketching = false;
  #movable = true;

  constructor(figure) {
    this.figure = figure;
    const { element, signal } = figure;
    const options = { signal, capture: true };
    element.addEventListener("pointerdown", (event) => this.#press(event), options);
    element.addEventListener("pointermove", (event) => this.#drag(event), options);
    element.addEventListener("pointerup", (event) => this.#release(event), options);
    element.addEventListener("pointercancel", () => this.#cancel(), options);
    element.addEventListener("dblclick", (event) => this.#remove(event), options);
  }

  after({ gestures, movable, prompt }) {
    this.#enabled = gestures;
    this.#movable = movable;
    this.#sketching = prompt !== null;
    const { element, plot } = this.figure;
    const free = this.#sketching || (movable && plot.data.some((trace) => trace.meta?.handle === "xy"));
    element.style.touchAction = !gestures ? "" : free ? "none" : "pan-y";
  }

  before({ data, layout }) {
    if (!this.#held?.dragging) return;
    // Python's answer is a little behind the hand: keep the axes still and the handle under it.
    const { handle, ranges, at } = this.#held;
    [layout.xaxis.range, layout.yaxis.range] = ranges;
    if (data[handle.trace]?.meta?.handle) for (const axis of handle.axes) data[handle.trace][axis][handle.index] = at[axis];
  }

  #axes() {
    const { plot } = this.figure;
    const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
    return { box, ranges: [[...plot.layout.xaxis.range], [...plot.layout.yaxis.range]] };
  }

  #position(event) {
    const { box, ranges } = this.#axes();
    const along = ([low, high], share) => low + (high - low) * Math.min(1, Math.max(0, share));
    return {
      x: along(ranges[0], (event.x - box.left) / box.width),
      y: along(ranges[1], (box.bottom - event.y) / box.height),
    };
  }

  #handleAt(event) {
    const { box, ranges } = this.#axes();
    const share = ([low, high], value) => (value - low) / (high - low);
    const project = ({ x, y }, index) => [box.left + share(ranges[0], x[index]) * box.width, box.bottom - share(ranges[1], y[index]) * box.height];
    return handleAt(this.figure.plot.data, project, event);
  }

  #wants(event) {
    return this.#enabled && this.figure.ready && !event.target.closest(".modebar, .legend");
  }

  #press(event) {
    if (!this.#wants(event) || event.button !== 0) return;
    const handle = this.#sketching ? null : this.#handleAt(event);
    this.#held = { handle, down: event, moved: false, ranges: this.#axes().ranges, stroke: [] };
    // This keeps Plotly from covering the page to follow the mouse itself.
    event.preventDefault();
    this.figure.element.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    const { element } = this.figure;
    const held = this.#held;
    if (!held) {
      if (this.#wants(event)) element.dataset.cursor = this.#sketching ? "pen" : this.#handleAt(event) ? "grab" : "";
      return;
    }
    held.moved ||= !isStill(held.down, event);
    if (!held.moved) return;
    held.at = this.#position(event);
    if (this.#sketching) return this.#sketch(event);
    held.dragging = Boolean(held.handle) && this.#movable;
    if (!held.dragging) return;
    this.#mark(held);
    this.#move(held, true);
  }

  // A ring that keeps up with the hand. To redraw the figure for it would take the time of several answers.
  #mark({ handle, down, at }) {
    const { element } = this.figure;
    const [{ box, ranges }, frame] = [this.#axes(), element.getBoundingClientRect()];
    const share = ([low, high], value) => (value - low) / (high - low);
    const x = box.left + share(ranges[0], at.x) * box.width;
    const y = handle.axes === "xy" ? box.bottom - share(ranges[1], at.y) * box.height : down.y;
    const ring = element.querySelector(".grip") ?? element.appendChild(Object.assign(document.createElement("i"), { className: "grip" }));
    ring.style.translate = `${x - frame.left}px ${y - frame.top}px`;
  }

  #move({ handle: { index }, at }, held) {
    this.figure.report({ kind: "move", index, place: [at.x, at.y], position: index, held });
  }

  #sketch(event) {
    const { element } = this.figure;
    this.#held.stroke.push([this.#held.at.x, this.#held.at.y]);
    if (!element.querySelector(".ink")) element.insertAdjacentHTML("beforeend", "<svg class='ink'><polyline/></svg>");
    const box = element.getBoundingClientRect();
    element.querySelector(".ink polyline").points.appendItem(
      Object.assign(element.querySelector(".ink").createSVGPoint(), { x: event.x - box.left, y: event.y - box.top }),
    );
  }

  #letGo() {
    const held = this.#held;
    this.#held = null;
    this.figure.element.querySelectorAll(".ink, .grip").forEach((mark) => mark.remove());
    return held;
  }

  #cancel() {
    const held = this.#letGo();
    if (held?.dragging) this.#move(held, false);
  }

  #release(event) {
    const held = this.#letGo();
    if (!held) return;
    const { report } = this.figure;
    const { handle, moved, dragging, stroke } = held;
    const every = Math.ceil(stroke.length / MAX_STROKE_POINTS);
    if (stroke.length) report({ kind: "stroke", points: stroke.filter((_, i) => i % every === 0) });
    else if (dragging) this.#move(held, false);
    else if (!moved && handle) report({ kind: "pick", index: handle.index });
    else if (!moved) report({ kind: "click", place: Object.values(this.#position(event)) });
  }

  #remove(event) {
    const handle = this.#wants(event) && this.#handleAt(event);
    if (handle) this.figure.report({ kind: "remove", index: handle.index });
  }
}
