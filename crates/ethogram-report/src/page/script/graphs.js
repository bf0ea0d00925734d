
const [MORE, LESS] = ["#e06c1b", "#2f8fd8"];

const setAttributes = (element, attributes) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
};

// It sets attributes and no style, so that a saved drawing looks the same.
function edgePainter(edge) {
  const line = edge.querySelector("path");
  const [opacity, width] = [edge.getAttribute("opacity"), line.getAttribute("stroke-width")];
  const difference = Number(edge.dataset.difference ?? 0);
  const isTaken = "covered" in edge.dataset;
  return (count, compares) => {
    const color = compares && difference ? (difference > 0 ? MORE : LESS) : null;
    const isShown = isTaken ? Number(edge.dataset.rank) < count : compares;
    setAttributes(edge, { display: isShown ? null : "none", color, opacity: compares ? (color ? 1 : 0.3) : opacity });
    setAttributes(line, {
      "stroke-width": compares ? 1 + 5 * Math.abs(difference) : width,
      "stroke-dasharray": color === LESS ? "7 4" : null,
    });
  };
}

// One stop for the tab key. The arrow keys go through each box and the edges that leave it.
function reachByKeys(svg) {
  const leaving = (node) => [...svg.querySelectorAll(`.edge[data-from="${node.dataset.box}"]`)].reverse();
  const nodes = [...svg.querySelectorAll(".node")];
  const top = (node) => Number(node.querySelector("rect").getAttribute("y"));
  const stops = nodes.sort((a, b) => top(a) - top(b)).flatMap((node) => [node, ...leaving(node)]);
  svg.setAttribute("role", "group");
  for (const stop of stops) {
    setAttributes(stop, { role: "panel" in stop.dataset ? "button" : "img", "aria-label": stop.dataset.tip, tabindex: stop === stops[0] ? 0 : -1 });
    stop.addEventListener("focus", () => {
      if (!stop.matches(":focus-visible")) return;
      const { x, y, width, height } = stop.getBoundingClientRect();
      showTip([stop], scrollX + x + width / 2, scrollY + y + Math.min(height, innerHeight) / 2);
    });
    stop.addEventListener("blur", () => lit.includes(stop) && showTip([]));
    stop.addEventListener("keydown", (event) => {
      const shown = stops.filter((own) => !own.hasAttribute("display"));
      const move = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
      if (move) shown.at((shown.indexOf(stop) + move) % shown.length).focus();
      else if (event.key === "Enter" || event.key === " ") stop.dispatchEvent(new Event("click", { bubbles: true }));
      else return;
      event.preventDefault();
    });
  }
}

// Calls `update` now, on any input, and after the browser has put back the controls' values, as on Back.
function follow(controls, update) {
  controls.addEventListener("input", update);
  addEventListener("pageshow", () => setTimeout(update));
  update();
}

for (const graph of document.querySelectorAll(".graph")) {
  const [svg, slider, toggle] = ["svg", "[type=range]", "[type=checkbox]"].map((own) => graph.querySelector(own));
  const painters = [...svg.querySelectorAll(".edge")].map(edgePainter);
  follow(graph, () => {
    const [count, compares] = [Number(slider?.value ?? Infinity), toggle?.checked ?? graph.matches(".difference")];
    for (const paint of painters) paint(count, compares);
    if (toggle) graph.querySelector(".key").hidden = !compares;
    if (!slider) return;
    graph.querySelector(".count").textContent = count;
    graph.querySelector(".covered").textContent = svg.querySelector(`[data-rank="${count - 1}"]`).dataset.covered;
  });
  reachByKeys(svg);
}

for (const model of document.querySelectorAll(".model")) {
  const [panels, choice] = [".panels", "select"].map((own) => model.querySelector(own));
  const update = () => {
    for (const panel of model.querySelectorAll(".panel")) panel.hidden = panel.dataset.panel !== choice.value;
    for (const node of model.querySelectorAll(".node[data-panel]")) node.setAttribute("aria-pressed", node.dataset.panel === choice.value);
  };
  follow(panels, update);
  model.querySelector("svg").addEventListener("click", ({ target }) => {
    const panel = target.closest(".node")?.dataset.panel;
    if (![...choice.options].some(({ value }) => value === panel)) return;
    choice.value = panel;
    update();
    showTip([]);
    model.querySelector(".scroll").scrollTop = 0;
    choice.scrollIntoView({ block: panels.offsetLeft > model.offsetLeft + 20 ? "nearest" : "start" });
  });
}
