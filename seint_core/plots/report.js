// Draws the report's figures from the data that report.py puts in the page.
(() => {
  const drawing = JSON.parse(document.getElementById("drawing").textContent);
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  const scenes = [...document.querySelectorAll(".scene")];
  const xyz = ([x, y, z]) => ({ x, y, z });
  const font = { color: getComputedStyle(document.querySelector(".note")).color, family: "system-ui, sans-serif" };
  const whole = { center: xyz([0, 0, 0]), ...drawing.views?.[0].layout.scene.camera };
  let camera = whole;

  function look(next, except) {
    camera = next;
    for (const scene of scenes) {
      if (scene !== except && scene.data && !scene.parentNode.hidden) {
        Plotly.relayout(scene, { "scene.camera": structuredClone(camera) });
      }
    }
  }

  async function draw(scene, { data, layout: { height, ...layout } }) {
    await Plotly.newPlot(scene, data, { ...layout, font, scene: { ...layout.scene, camera: structuredClone(camera) } }, config);
    // Only the view under the pointer leads, or the two would echo each other for ever.
    const lead = (change) => change["scene.camera"] && scene === leader && look(change["scene.camera"], scene);
    scene.on("plotly_relayouting", lead);
    scene.on("plotly_relayout", lead);
  }
  let leader = null;
  for (const scene of scenes) {
    for (const event of ["pointerdown", "wheel"]) {
      scene.addEventListener(event, () => (leader = scene), { capture: true, passive: true });
    }
  }

  let flight = 0;
  function fly(goal) {
    const from = camera, began = performance.now();
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 600;
    leader = null;
    cancelAnimationFrame(flight);
    flight = requestAnimationFrame(function step() {
      const time = Math.min(1, (performance.now() - began) / duration), eased = time * time * (3 - 2 * time);
      const blend = (part) => xyz([..."xyz"].map((i) => from[part][i] + eased * (goal[part][i] - from[part][i])));
      look({ center: blend("center"), eye: blend("eye"), up: blend("up") });
      if (time < 1) flight = requestAnimationFrame(step);
    });
  }

  function chart(id, figure) {
    Plotly.react(id, figure.data, { ...structuredClone(figure.layout), font }, config);
  }

  function onSwitch(id, choose) {
    const buttons = [...document.querySelectorAll(`#${id} button`)];
    buttons.forEach((button, index) =>
      button.addEventListener("click", () => {
        buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
        choose(index, button);
      }),
    );
    buttons[0]?.click();
  }

  onSwitch("modes", (overlaid) => {
    scenes.forEach((scene, index) => (scene.parentNode.hidden = (index === 2) !== Boolean(overlaid)));
    scenes.forEach((scene, index) => {
      if (scene.parentNode.hidden) return;
      if (scene.data) Plotly.Plots.resize(scene);
      else draw(scene, drawing.views[index]);
    });
    leader = null;
    look(camera);
  });
  onSwitch("cuts", (index, button) => {
    document.getElementById("cut").textContent = button.title;
    chart("section", drawing.sections[index].figure);
  });
  chart("histogram", drawing.histogram);
  document.getElementById("reset")?.addEventListener("click", () => fly(whole));
  document.querySelectorAll("#regions tbody tr").forEach((row, index) =>
    row.addEventListener("click", () => {
      document.getElementById("views").scrollIntoView({ block: "nearest", behavior: "smooth" });
      fly(drawing.close_ups[index]);
    }),
  );
})();
