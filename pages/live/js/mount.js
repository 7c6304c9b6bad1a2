// Joins Streamlit's component life cycle to ours. Streamlit calls `mount` again whenever the data or
// the theme changes; a widget is made once for its element and then updated.
import { Figure } from "./figure.js";
import { Link, hide, send, show } from "./link.js";
import { Player } from "./player.js";
import { Pose } from "./pose.js";
import { Slider } from "./slider.js";
import { Upload } from "./upload.js";

class Text {
  #shown;

  constructor(element) {
    this.element = element;
    element.className = "live-text";
  }

  update({ content }) {
    if (content !== this.#shown) this.element.innerHTML = this.#shown = content;
  }
}

const KINDS = { figure: Figure, link: Link, player: Player, pose: Pose, slider: Slider, text: Text, upload: Upload };
const mounted = new WeakMap();

export function mount({ parentElement, data, setStateValue }) {
  const { key } = data;
  if (!mounted.has(parentElement)) {
    const element = parentElement.appendChild(document.createElement("div"));
    const life = new AbortController();
    const widget = new KINDS[data.kind](element, data, (gesture) => send({ ...gesture, key }), life.signal);
    mounted.set(parentElement, { element, key, life, widget });
  }
  const { widget } = mounted.get(parentElement);
  widget.setState = setStateValue;
  show(data, widget);
}

export function unmount(parentElement) {
  const { element, key, life, widget } = mounted.get(parentElement) ?? {};
  mounted.delete(parentElement);
  life?.abort();
  hide(key, widget);
  element?.remove();
}
