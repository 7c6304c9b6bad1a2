// The direct channel's WebSocket, which comes back by itself. pages/live/channel.py is the server's half.
const PATIENCE_MS = 10000;
const RETRY_MS = [500, 2000, 10000, 60000];

export class Socket {
  token;
  #socket = null;
  #failures = 0;
  #unanswered = 0;
  #timer;

  constructor(url, { answered, lost }) {
    Object.assign(this, { answered, lost, url: String(url).replace(/^http/, "ws") });
  }

  get open() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  connect(token = this.token) {
    if (!token || (token === this.token && this.#socket)) return;
    this.#drop();
    this.token = token;
    this.#socket = Object.assign(new WebSocket(this.url, ["seint", token]), {
      onopen: () => (this.#failures = 0),
      onclose: () => this.#retry(),
      onmessage: ({ data }) => {
        if (!--this.#unanswered) clearTimeout(this.#timer);
        this.answered(JSON.parse(data));
      },
    });
  }

  ask(request) {
    this.#socket.send(JSON.stringify(request));
    this.#unanswered++;
    clearTimeout(this.#timer);
    // After a sleep, a socket can be dead without knowing it.
    this.#timer = setTimeout(() => this.#retry(), PATIENCE_MS);
  }

  #retry() {
    this.#drop();
    this.#timer = setTimeout(() => this.connect(), RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1));
  }

  #drop() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    this.#socket = null;
    this.#unanswered = 0;
    this.lost();
  }
}
