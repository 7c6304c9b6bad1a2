// Lets widgets on one page talk without a trip to Python.
const bus = new EventTarget();
const latest = new Map();

export function publish(topic, detail) {
  latest.set(topic, detail);
  bus.dispatchEvent(new CustomEvent(topic, { detail }));
}

export function subscribe(topic, listener, signal) {
  bus.addEventListener(topic, (event) => listener(event.detail), { signal });
}

// For a widget that appears after the message it needs.
export const last = (topic) => latest.get(topic);
