// Keeps the page's address in step with its state. Streamlit's own way adds a history entry for
// every change, which would bury the Back button under one drag.
let timer;
let latest = 0;

export class Address {
  update({ query, written }) {
    // A page has several of these, and a change of theme updates them all, in any order.
    if (written < latest) return;
    latest = written;
    clearTimeout(timer);
    // Browsers ration calls to replaceState.
    timer = setTimeout(() => history.replaceState(history.state, "", location.pathname + query), 150);
  }
}
