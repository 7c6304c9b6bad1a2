// Keeps the page's address in step with its state. Streamlit's own way adds a history entry for
// every change, which would bury the Back button under one drag.
let timer;

export class Address {
  update({ query }) {
    clearTimeout(timer);
    // Browsers ration calls to replaceState.
    timer = setTimeout(() => history.replaceState(history.state, "", location.pathname + query), 150);
  }
}
