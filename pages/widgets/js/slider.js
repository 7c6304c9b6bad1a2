// A slider that reports while it is held, which Streamlit's does not.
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
  constructor(element, { label, labels }, channel) {
    const { input, show } = rangeInput(element, label, 0, labels.length - 1, (index) => labels[index]);
    const report = (passing) => {
      show(input.valueAsNumber);
      channel.send({ index: input.valueAsNumber }, { passing });
    };
    input.oninput = () => report(true);
    input.onchange = () => report(false);
    this.update = ({ index, disabled }) => {
      input.disabled = disabled;
      if (channel.idle) show(index);
    };
  }
}
