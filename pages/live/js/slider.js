// A slider that reports while it is held, which Streamlit's does not.
import { ahead } from "./link.js";

export function rangeInput(parent, label, min, max, write) {
  const row = parent.appendChild(document.createElement("label"));
  row.className = "range";
  row.innerHTML = "<span></span><span class='value'></span><input type='range'>";
  const [name, output, input] = row.children;
  name.textContent = label;
  Object.assign(input, { min, max, ariaLabel: label });
  const show = (value) => {
    input.value = value;
    output.textContent = input.ariaValueText = write(Math.round(value));
  };
  return { input, show };
}

export class Slider {
  constructor(element, { label, labels }, report) {
    const { input, show } = rangeInput(element, label, 0, labels.length - 1, (index) => labels[index]);
    whileHeld(input, (held) => {
      show(input.valueAsNumber);
      report({ kind: "slide", index: input.valueAsNumber, position: 0, held });
    });
    this.update = ({ index, disabled }) => {
      input.disabled = disabled;
      if (!this.shown || !(ahead() || input.matches(":active"))) show(index);
      this.shown = true;
    };
  }
}

// A slider that is let go where it began reports no change, so the pointer tells of that release.
export function whileHeld(input, report) {
  let held = false;
  input.oninput = () => report((held = true));
  input.onchange = input.onpointerup = input.onpointercancel = () => held && report((held = false));
}
