// A slider that reports while it is held, which Streamlit's does not.
export function rangeInput(parent, { label, min, max, step, suffix }) {
  const row = parent.appendChild(document.createElement("label"));
  row.className = "range";
  row.innerHTML = "<span></span><span class='value'></span><input type='range'>";
  const [name, output, input] = row.children;
  name.textContent = label;
  Object.assign(input, { min, max, step, ariaLabel: label });
  const show = (value) => {
    input.value = value;
    output.textContent = `${Math.round(value)}${suffix}`.replace("-", "−");
  };
  return { input, show };
}

export class Slider {
  constructor(element, data, channel) {
    const { input, show } = rangeInput(element, data);
    const report = (passing) => {
      show(input.valueAsNumber);
      channel.send({ value: input.valueAsNumber }, { passing });
    };
    input.oninput = () => report(true);
    input.onchange = () => report(false);
    this.update = ({ value, disabled }) => {
      input.disabled = disabled;
      if (channel.idle) show(value);
    };
  }
}
