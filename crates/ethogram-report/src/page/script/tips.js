// A browser's own tooltip is slow to appear, and never does under a finger or the keyboard.
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}

const tip = document.getElementById("tip");
let lit = null;

// With no element, it hides the tip. The place is on the page, so that the tip scrolls with it.
function showTip(element, x, y) {
  lit?.classList.remove("lit");
  lit = element;
  tip.hidden = !element;
  if (!element) return;
  element.classList.add("lit");
  tip.textContent = element.dataset.tip;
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

// Edges run close together, so the one on top is often not the one that is meant.
function nearestEdge(svg, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  let [nearest, least] = [null, 10];
  for (const edge of svg.querySelectorAll(".edge:not([display])")) {
    const box = edge.getBBox();
    if (x < box.x - least || y < box.y - least || x > box.x + box.width + least || y > box.y + box.height + least) continue;
    for (const point of course(edge)) {
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < least) [nearest, least] = [edge, distance];
    }
  }
  return nearest;
}

function point(event) {
  const graph = event.target.closest?.(".graph svg");
  const element = graph ? (event.target.closest(".node") ?? nearestEdge(graph, event)) : event.target.closest?.("[data-tip]");
  showTip(element, event.pageX, event.pageY);
}

addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("keydown", ({ key }) => key === "Escape" && showTip(null));
