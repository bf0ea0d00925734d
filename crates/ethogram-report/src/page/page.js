"use strict";

for (const graph of document.querySelectorAll(".graph:not(.difference)")) {
  const slider = graph.querySelector("input[type=range]");
  const toggle = graph.querySelector("input[type=checkbox]");
  const update = () => {
    graph.querySelector("output").textContent = slider.value;
    graph.classList.toggle("difference", Boolean(toggle?.checked));
    for (const edge of graph.querySelectorAll(".edge:not(.lacking)")) {
      edge.classList.toggle("rare", Number(edge.dataset.rank) >= Number(slider.value));
    }
  };
  graph.addEventListener("input", update);
  update();
}

// A browser's own tooltip is slow to appear, and never does under a finger.
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.parentNode.setAttribute("aria-label", title.textContent);
  title.remove();
}
const tip = document.getElementById("tip");
const point = (event) => {
  const text = event.target.closest?.("[data-tip]")?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
};
addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("scroll", () => (tip.hidden = true));
