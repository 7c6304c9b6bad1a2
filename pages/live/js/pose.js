// Owns the pose of the turnable shape: its sliders, its spin, and the turns that its view reports.
import { publish, subscribe } from "./bus.js";
import { about, fromAngles, multiply, toAngles } from "./rotation.js";
import { rangeInput, whileHeld } from "./slider.js";

const SLIDERS = [["Yaw", 180], ["Pitch", 90], ["Roll", 180]];
const SPIN_AXIS = [0.35, 0.2, 1];
const SPIN_DEGREES_PER_MS = 0.06;

export class Pose {
  #spinning = null;

  constructor(element, { angles }, report, signal) {
    Object.assign(this, { element, report });
    element.className = "pose";
    this.sliders = SLIDERS.map(([label, max], i) => {
      const slider = rangeInput(element, label, -max, max, (angle) => `${angle}°`.replace("-", "−"));
      whileHeld(slider.input, (held) => this.#set(this.angles.with(i, slider.input.valueAsNumber), held));
      return slider;
    });
    this.spinButton = this.#button("Spin", () => this.#spin(!this.#spinning));
    this.#button("Reset", () => {
      this.#spin(false);
      this.#set([0, 0, 0], false);
    });
    subscribe("turn", ({ axis, degrees }) => {
      this.#spin(false);
      this.#turn(axis, degrees);
    }, signal);
    subscribe("let go", () => this.#spinning || this.#set(this.angles, false), signal);
    signal.addEventListener("abort", () => this.#spin(false));
    this.#show(angles);
  }

  #button(text, onclick) {
    return this.element.appendChild(Object.assign(document.createElement("button"), { textContent: text, onclick }));
  }

  #show(angles) {
    this.angles = angles;
    this.sliders.forEach((slider, i) => slider.show(angles[i]));
    publish("pose", fromAngles(angles));
  }

  #set(angles, held) {
    this.#show(angles);
    this.report({ kind: "turn", place: angles, position: 0, held });
  }

  #turn(axis, degrees) {
    this.#set(toAngles(multiply(about(axis, degrees), fromAngles(this.angles))), true);
  }

  #spin(on) {
    if (this.#spinning) this.#set(this.angles, false);
    cancelAnimationFrame(this.#spinning);
    this.#spinning = null;
    this.spinButton.textContent = on ? "Stop" : "Spin";
    let before = performance.now();
    const frame = () => {
      const now = performance.now();
      this.#turn(SPIN_AXIS, Math.min(now - before, 250) * SPIN_DEGREES_PER_MS);
      before = now;
      this.#spinning = requestAnimationFrame(frame);
    };
    if (on) frame();
  }
}
