// Draws the report's figures from the data that report.py puts in the page.
(() => {
  const drawing = JSON.parse(document.getElementById("drawing").textContent);
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  const scenes = [...document.querySelectorAll(".scene")];
  const xyz = ([x, y, z]) => ({ x, y, z });
  const up = xyz(drawing.flat ? [0, 1, 0] : [0, 0, 1]);

  // The scene's axes run from -1 to 1, and Plotly's camera counts that whole span as 1.
  function looking(centre, radius, direction) {
    const distance = Math.min(1.35, 0.14 + 3 * radius);
    const eye = centre.map((at, i) => at / 2 + distance * direction[i]);
    return { center: xyz(centre.map((at) => at / 2)), eye: xyz(eye), up };
  }
  const whole = looking([0, 0, 0], 1, drawing.flat ? [0, 0, 1] : [0.55, -0.65, 0.52]);
  let camera = whole;

  function trace({ geometry, values, scale }, colour) {
    const hover = colour
      ? { hoverinfo: "skip" }
      : { hovertemplate: `%{${geometry.i ? "intensity" : "marker.color"}:.3~g} ${drawing.unit}<extra></extra>` };
    if (!geometry.i) {
      const paint = colour ? { color: colour } : { color: values, ...scale };
      return { type: "scatter3d", mode: "markers", ...geometry, ...hover, marker: { size: drawing.flat ? 3.5 : 2, ...paint } };
    }
    const paint = colour ? { color: colour, opacity: 0.45 } : { intensity: values, showscale: false, ...scale };
    const lighting = { ambient: 0.5, diffuse: 0.55, specular: 0.08, fresnel: 0, facenormalsepsilon: 0, vertexnormalsepsilon: 0 };
    const lightposition = { x: 4e4, y: 7e4, z: 1e5 };
    return { type: "mesh3d", flatshading: true, ...geometry, ...hover, ...paint, lighting, lightposition };
  }

  // A small change is a few pixels of the whole shape, so each is numbered as in the table.
  function label({ centre }, index) {
    const ink = "#b84f00";
    const line = { arrowhead: 0, arrowwidth: 1.2, arrowcolor: ink, ax: 34, ay: -44, standoff: 7 };
    return { ...xyz(centre), ...line, text: ` ${index + 1} `, bgcolor: ink, font: { color: "#fff", size: 12 } };
  }

  function look(next, except) {
    camera = next;
    for (const scene of scenes) {
      if (scene !== except && scene.data && !scene.parentNode.hidden) {
        Plotly.relayout(scene, { "scene.camera": structuredClone(camera) });
      }
    }
  }

  async function draw(scene, traces) {
    const axis = () => ({ visible: false, range: [-1, 1], showspikes: false });
    const space = { xaxis: axis(), yaxis: axis(), zaxis: axis(), aspectmode: "cube", dragmode: "orbit" };
    const layout = { margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: "rgba(0,0,0,0)", showlegend: false };
    const annotations = drawing.regions.slice(0, 9).map(label);
    await Plotly.newPlot(scene, traces, { ...layout, scene: { ...space, annotations, camera: structuredClone(camera) } }, config);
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
    const font = { color: getComputedStyle(document.querySelector(".note")).color, family: "system-ui, sans-serif" };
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
      else if (index < 2) draw(scene, [trace(drawing.shapes[index])]);
      else draw(scene, drawing.shapes.map((shape, i) => trace(shape, drawing.colours[i])));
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
      const { centre, radius, direction } = drawing.regions[index];
      document.getElementById("views").scrollIntoView({ block: "nearest", behavior: "smooth" });
      fly(looking(centre, radius, direction));
    }),
  );
})();
