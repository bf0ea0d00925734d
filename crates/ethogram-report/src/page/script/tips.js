// A browser's own tooltip is slow to appear, and never does under a finger or the keyboard.
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}

const tip = document.getElementById("tip");
let lit = [];

// With no elements, it hides the tip. The place is on the page, so that the tip scrolls with it.
function showTip(elements, x, y) {
  for (const element of lit) element.classList.remove("lit");
  lit = elements;
  tip.hidden = lit.length === 0;
  if (tip.hidden) return;
  for (const element of lit) element.classList.add("lit");
  tip.textContent = lit.map((element) => element.dataset.tip).join("\n\n");
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(y + 16, scrollY + innerHeight - tip.offsetHeight - 4)}px`;
}

const courses = new WeakMap();

// Points along an edge, two pixels apart.
function course(edge) {
  if (!courses.has(edge)) {
    const line = edge.querySelector("path");
    const [length, half] = [line.getTotalLength(), Math.ceil(line.getTotalLength() / 4)];
    courses.set(edge, Array.from({ length: 2 * half + 1 }, (_, step) => line.getPointAtLength((length * step) / (2 * half))));
  }
  return courses.get(edge);
}

// Edges run close together, so the one on top is often not the one that is meant. Where they cross, it gives both.
function nearestEdges(svg, { clientX, clientY }) {
  const REACH = 10;
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  const isAround = (box) => x > box.x - REACH && y > box.y - REACH && x < box.x + box.width + REACH && y < box.y + box.height + REACH;
  const distance = (edge) => Math.min(...course(edge).map((point) => Math.hypot(point.x - x, point.y - y)));
  const near = [...svg.querySelectorAll(".edge:not([display])")].filter((edge) => isAround(edge.getBBox())).map((edge) => [edge, distance(edge)]);
  near.sort((a, b) => a[1] - b[1]);
  return near.filter(([, own], place) => own < (place ? 1.2 : REACH)).map(([edge]) => edge);
}

function point(event) {
  const [graph, element] = [".graph svg", "[data-tip]:not(.edge)"].map((own) => event.target.closest?.(own));
  showTip(element ? [element] : graph ? nearestEdges(graph, event) : [], event.pageX, event.pageY);
}

addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("keydown", ({ key }) => key === "Escape" && showTip([]));
