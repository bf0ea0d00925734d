// Shows the agents of a model.json walking its graph. It opens the one beside the page, if there is one.

import { Population, init } from "./ethogram.js";

const AGENTS = 24;
const [COLUMN, ROW, WIDEST_ROW] = [170, 84, 6];
// The start and the end cannot be mistaken for any action's name.
const [START, END] = [Symbol("start"), null];
const find = (selector) => document.querySelector(selector);
let model, population, nodes, walkers = [], steps, cases;

function draw(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Each action stands in the row of the fewest steps that reach it.
function layOut(edges) {
  const [seen, rows] = [new Set([START, END]), []];
  for (let layer = [START]; layer.length; ) {
    for (let first = 0; first < layer.length; first += WIDEST_ROW) rows.push(layer.slice(first, first + WIDEST_ROW));
    const before = new Set(layer);
    layer = edges.filter(({ from, to }) => before.has(from) && !seen.has(to) && seen.add(to)).map(({ to }) => to);
  }
  rows.push([END]);
  const place = (row, y) => row.map((node, x) => [node, { x: (x - (row.length - 1) / 2) * COLUMN, y: y * ROW }]);
  find("svg").setAttribute("viewBox", `${-(WIDEST_ROW + 1) * COLUMN / 2} -40 ${(WIDEST_ROW + 1) * COLUMN} ${rows.length * ROW}`);
  return new Map(rows.flatMap(place));
}

// Edges bend to their own right, so that the way back is another line.
function curve(from, to) {
  const [a, b] = [nodes.get(from), nodes.get(to)];
  if (a === b) return [a, { x: a.x + 150, y: a.y - 45 }, { x: a.x + 150, y: a.y + 45 }, b];
  const bend = Math.abs(b.y - a.y) === ROW ? 0.15 : 0.45;
  const bent = (share) => ({ x: a.x + (b.x - a.x) * share - (b.y - a.y) * bend, y: a.y + (b.y - a.y) * share + (b.x - a.x) * bend / 3 });
  return [a, bent(1 / 3), bent(2 / 3), b];
}

function drawNode(name, { x, y }) {
  const node = draw(find("svg"), "g", { class: "node", transform: `translate(${x} ${y})` });
  const label = name === START ? "(start)" : (name ?? "(end)");
  draw(node, "title", {}).textContent = label;
  draw(node, "rect", { x: -76, y: -15, width: 152, height: 30, rx: 8 });
  draw(node, "text", {}).textContent = label.length > 20 ? `${label.slice(0, 19)}…` : label;
  if (name === START) return;
  Object.assign(node, { role: "button", tabIndex: 0, ariaPressed: "false" });
  node.onclick = () => {
    node.ariaPressed = String(node.ariaPressed === "false");
    for (const { agent } of walkers) node.ariaPressed === "true" ? agent.forbid(name) : agent.allow(name);
  };
  node.onkeydown = (event) => event.key === "Enter" && node.onclick();
}

function show() {
  const type = model.types[find("#type").selectedIndex];
  const edges = type.edges.filter(({ weight }) => weight > 0).map((edge) => ({ ...edge, from: edge.from ?? START }));
  find("svg").replaceChildren();
  nodes = layOut(edges);
  const totals = new Map();
  for (const { from, weight } of edges) totals.set(from, (totals.get(from) ?? 0) + weight);
  for (const { from, to, weight } of edges.filter(({ from, weight }) => nodes.has(from) && weight >= 0.03 * totals.get(from))) {
    const [first, ...rest] = curve(from, to).map(({ x, y }) => `${x} ${y}`);
    draw(find("svg"), "path", { class: "edge", d: `M ${first} C ${rest}`, "stroke-width": 0.5 + (3 * weight) / totals.get(from) });
  }
  for (const [name, place] of nodes) drawNode(name, place);
  for (const { agent } of walkers) agent.free();
  walkers = Array.from({ length: AGENTS }, (_, seed) => ({
    agent: population.agent({ type: type.name, seed }),
    dot: draw(find("svg"), "circle", { class: "agent", r: 5 }),
    from: START,
    to: START,
    share: seed / AGENTS,
    aside: ((seed / AGENTS) - 0.5) * 110,
  }));
  [steps, cases] = [0, 0];
}

function move(walker, share) {
  walker.share += share;
  if (walker.share >= 1) {
    try {
      const step = walker.agent.step();
      Object.assign(walker, { from: walker.to ?? START, to: step?.action ?? END, share: 0 });
      step ? steps++ : cases++;
    } catch (error) {
      if (error.code !== "blocked") throw error;
    }
  }
  const t = walker.from === START && walker.to === START ? 0 : Math.min(1, 1.4 * walker.share);
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
  const along = (axis) => curve(walker.from, walker.to).reduce((sum, point, index) => sum + weights[index] * point[axis], 0);
  walker.dot.setAttribute("cx", along("x") + walker.aside * (2 * t - 1) ** 4);
  walker.dot.setAttribute("cy", along("y") - 15 * (2 * t - 1) ** 4);
  walker.dot.classList.toggle("blocked", walker.share >= 1);
}

function animate(before) {
  requestAnimationFrame((now) => {
    for (const walker of walkers) move(walker, (Math.min(now - before, 100) / 1000) * find("#speed").value);
    if (walkers.length) find("#tally").textContent = `${steps} steps taken, ${cases} cases ended`;
    animate(now);
  });
}

function open(text) {
  try {
    population = new Population(text);
  } catch (error) {
    find("#fault").textContent = error.message;
    return;
  }
  model = JSON.parse(text);
  find("#fault").textContent = "";
  find("#type").replaceChildren(...population.types.map((name) => new Option(name)));
  show();
}

await init();
const beside = await fetch("model.json");
if (beside.ok) open(await beside.text());
find("#file").onchange = async ({ target }) => target.files.length && open(await target.files[0].text());
find("#type").onchange = show;
animate(performance.now());
