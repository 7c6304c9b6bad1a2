// Draws the report's figures from the data that report.py puts in the page. It follows viewpoint.js in one module.
const drawing = JSON.parse(document.getElementById("drawing").textContent);
const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
const scenes = [...document.querySelectorAll(".scene")];
const views = scenes.map(() => new Viewpoint("report"));
const font = { color: getComputedStyle(document.querySelector(".note")).color, family: "system-ui, sans-serif" };
const whole = { center: ORIGIN, ...drawing.views?.[0].layout.scene.camera };
const fly = (goal) => views.forEach((view) => view.fly(goal));
views.forEach((view) => (view.camera = whole));

async function draw(scene, view, { data, layout: { height, ...layout } }) {
  await Plotly.newPlot(scene, data, { ...layout, font, scene: { ...layout.scene, camera: structuredClone(view.camera) } }, config);
  view.attach(scene);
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
    else draw(scene, views[index], drawing.views[index]);
  });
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
