// Sends gestures to Python, one at a time. While an answer is awaited, newer positions replace older
// ones, so a slow server falls no further behind and the last position is always sent.
const PATIENCE_MS = 5000;

export class Channel {
  #queue = [];
  #awaited = null;
  #timer;
  #transmit;

  get idle() {
    return this.#awaited === null;
  }

  connect(transmit, answered) {
    this.#transmit = transmit;
    if (this.#awaited?.id === answered) this.#next();
  }

  // An event that is `passing` may be dropped in favour of a later one.
  send(event, { passing = false } = {}) {
    if (this.#queue.at(-1)?.passing) this.#queue.pop();
    this.#queue.push({ ...event, passing, id: Math.random().toString(36).slice(2) });
    if (this.idle) this.#next();
  }

  close() {
    clearTimeout(this.#timer);
  }

  #next() {
    this.#awaited = this.#queue.shift() ?? null;
    this.#attempt(0);
  }

  #attempt(count) {
    clearTimeout(this.#timer);
    if (this.idle) return;
    this.#transmit({ ...this.#awaited, attempt: count });
    this.#timer = setTimeout(() => this.#attempt(count + 1), PATIENCE_MS * 2 ** count);
  }
}
