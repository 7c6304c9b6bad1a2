// The page's one link to Python. Gestures go by the direct channel, and newer positions replace those still
// waiting. A release then asks Streamlit for a run, which also carries it if the channel is down.
import { Socket } from "./socket.js";

const RUN_DELAY_MS = 120;
// Browsers ration calls to replaceState.
const ADDRESS_DELAY_MS = 150;
// Drawing is slower than answering, so figures rest this many times as long as they took, and numbers go on.
const FIGURE_REST = 2;
// While answers come this fast, a second position may set off, so that Python works while the browser draws.
const BRISK_MS = 80;

export const route = (path) => new URL(`../../studio/${path}`, import.meta.url);

// What each widget has from the last run, and what it shows.
const panels = new Map();
let waiting = [];
let unheard = [];
let asked = [];
let roundTrip = 0;
let [sent, heard, runs] = [0, 0, 0];
let [figuresDue, figuresStale] = [0, false];
let askForRun, runAfter, runTimer, lookTimer, addressTimer, address, ticket;

const socket = new Socket(route("channel"), { answered, lost });

export const token = () => socket.token;
// Whether the hand has done something that Streamlit's last run did not know of.
export const ahead = () => sent > heard || waiting.length > 0;

export function show(data, widget) {
  const old = panels.get(data.key);
  const shown = old?.widget === widget && data.stamp && ahead() ? old.shown : data;
  panels.set(data.key, { widget, data, shown });
  widget.update?.({ ...data, content: shown.content });
}

export function hide(key, widget) {
  if (panels.get(key)?.widget === widget) panels.delete(key);
}

// Of the gestures with one `position`, only the newest matters.
export function send(gesture) {
  const outdated = (other) => gesture.position !== undefined && other.key === gesture.key && other.position === gesture.position;
  if (waiting.length && outdated(waiting.at(-1))) waiting.pop();
  if (!gesture.held && unheard.length && outdated(unheard.at(-1))) unheard.pop();
  waiting.push(gesture);
  // Key after key on one control needs only one run, after the last.
  if (gesture.key === runAfter && !unheard.length) clearTimeout(runTimer);
  pump();
}

// After a position on the control `key`, it waits a moment for another.
export function requestRun(key = null) {
  clearTimeout(runTimer);
  runAfter = key;
  runTimer = setTimeout(() => {
    const settled = (asked.find(({ gesture }) => gesture)?.gesture.number ?? sent + 1) - 1;
    askForRun?.({ count: ++runs, gestures: unheard, settled });
  }, key ? RUN_DELAY_MS : 0);
}

function pump() {
  clearTimeout(lookTimer);
  if (asked.length >= (waiting[0]?.held && roundTrip < BRISK_MS ? 2 : 1)) return;
  // A gesture must not overtake those that are on their way by Streamlit.
  if (!socket.open || unheard.length) return fallBack(waiting.splice(0));
  const rest = figuresDue - performance.now();
  if (!waiting.length && !(figuresStale && rest <= 0)) {
    if (figuresStale && rest < Infinity) lookTimer = setTimeout(pump, rest);
    return;
  }
  const gesture = waiting.length ? { ...waiting.shift(), number: ++sent } : null;
  const figures = rest <= 0 && (!gesture || gesture.held);
  const wanted = [...panels.values()].filter(({ data }) => data.stamp && (figures || data.kind !== "figure"));
  asked.push({ gesture, figures, time: performance.now() });
  if (figures) figuresDue = Infinity;
  figuresStale = !figures;
  socket.ask({ gesture, shown: Object.fromEntries(wanted.map(({ data, shown }) => [data.key, shown.stamp])) });
}

function answered(answer) {
  const { gesture, figures, time } = asked.shift();
  roundTrip = performance.now() - time;
  const fresh = Object.entries(answer.panels).filter(([key]) => panels.has(key));
  for (const [key, shown] of fresh) panels.get(key).shown = shown;
  const keys = (isFigure) => fresh.map(([key]) => key).filter((key) => (panels.get(key).data.kind === "figure") === isFigure);
  keys(false).forEach(refresh);
  if (figures) drawInTurn(keys(true), roundTrip);
  writeAddress(answer.address);
  if (gesture && !gesture.held && !waiting.some(({ key }) => key === gesture.key)) requestRun(gesture.position === undefined ? null : gesture.key);
  pump();
  dispatchEvent(new CustomEvent("answered", { detail: gesture }));
}

function refresh(key) {
  const { widget, data, shown } = panels.get(key) ?? {};
  return widget?.update?.({ ...data, content: shown.content });
}

// `busy` starts as the time that Python took over them, so a crowded server is asked for fewer.
async function drawInTurn(keys, busy) {
  try {
    for (const key of keys) {
      await new Promise((resume) => setTimeout(resume));
      const start = performance.now();
      await refresh(key);
      busy += performance.now() - start;
    }
  } finally {
    figuresDue = performance.now() + FIGURE_REST * busy;
    pump();
  }
}

function lost() {
  figuresDue = 0;
  fallBack([...asked.splice(0).flatMap(({ gesture }) => gesture ?? []), ...waiting.splice(0)]);
}

function fallBack(gestures) {
  const released = gestures.filter(({ held }) => !held);
  // One that has a number keeps it: Python may have heard it after all.
  unheard = [...unheard, ...released.map((gesture) => ({ number: gesture.number ?? ++sent, ...gesture }))];
  if (released.length) requestRun(released.at(-1).key);
}

// Streamlit's own way adds a history entry for every change, which would bury the Back button under one drag.
function writeAddress(query) {
  address = query;
  addressTimer ??= setTimeout(() => {
    addressTimer = null;
    if (address !== location.search) history.replaceState(history.state, "", location.pathname + address);
  }, ADDRESS_DELAY_MS);
}

// A new session knows none of the page's buttons until it has run.
addEventListener("reconnected", () => {
  socket.connect();
  requestRun();
});

// Every run has three of these: one that can ask for the next, and one at either end of the page.
export class Link {
  #seen;

  update(data) {
    if (data.token) {
      askForRun = (request) => this.setState("request", request);
      return socket.connect(data.token);
    }
    // A change of theme sends old data again.
    if (this.#seen === (this.#seen = JSON.stringify(data))) return;
    heard = data.heard;
    unheard = unheard.filter(({ number }) => number > heard);
    if (data.ticket && data.ticket !== ticket) {
      ticket = data.ticket;
      Object.assign(document.createElement("a"), { href: route(`download/${ticket}`), download: "" }).click();
    }
    if (ahead()) return;
    writeAddress(data.address);
    // Streamlit passes on only what differs from its last run, which the channel may have overwritten since.
    if (data.done) for (const { data, widget } of [...panels.values()]) if (data.kind !== "link") show(data, widget);
  }
}
