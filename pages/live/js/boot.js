// Runs before Streamlit's own script, and tells the server whose tab this is whenever Streamlit connects.
// pages/session/connection.py is the server's half.
(() => {
  const random = () => Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => (256 + byte).toString(16).slice(1)).join("");
  const visit = random();
  let browser = random();
  try {
    if (!/^[0-9a-f]{48}$/.test(localStorage.getItem("seint-browser"))) localStorage.setItem("seint-browser", browser);
    browser = localStorage.getItem("seint-browser");
  } catch {
    // With storage blocked, uploads outlast a lost connection but not a reload.
  }

  let connections = 0;
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
      if (!String(url).endsWith("/_stcore/stream")) return super(url, protocols);
      super(url + location.search, [...protocols, `seint.${browser}.${visit}`]);
      this.addEventListener("open", () => connections++ && setTimeout(() => dispatchEvent(new Event("reconnected"))));
    }
  };

  // Begun now, Plotly loads while Streamlit does.
  const src = new URL("../plotly.min.js", document.currentScript.src);
  window.plotlyLoaded = new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject }));
  });
})();
