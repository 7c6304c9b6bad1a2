// Joins Streamlit's component life cycle to ours. Streamlit calls `mount` again whenever the data or
// the theme changes; a widget is made once for its element and then updated.
import { Address } from "./address.js";
import { Channel } from "./channel.js";
import { Figure } from "./figure.js";
import { Player } from "./film.js";
import { Pose } from "./pose.js";
import { Slider } from "./slider.js";

const KINDS = { address: Address, figure: Figure, player: Player, pose: Pose, slider: Slider };
const mounted = new WeakMap();

export function mount({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) {
    const element = parentElement.appendChild(document.createElement("div"));
    const channel = new Channel();
    const life = new AbortController();
    const widget = new KINDS[data.kind](element, data, channel, life.signal);
    mounted.set(parentElement, { element, channel, life, widget });
  }
  const { channel, widget } = mounted.get(parentElement);
  channel.connect((event) => setStateValue("event", event), data.answered);
  widget.update?.(data);
}

export function unmount(parentElement) {
  const { element, channel, life } = mounted.get(parentElement) ?? {};
  mounted.delete(parentElement);
  life?.abort();
  channel?.close();
  element?.remove();
}
