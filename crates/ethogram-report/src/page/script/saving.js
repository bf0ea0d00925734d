
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
};

function addKey(svg, text) {
  let { width, height } = svg.viewBox.baseVal;
  for (const line of text.match(/\S.{0,48}(?=\s|$)|\S+/g)) {
    const element = svg.appendChild(document.createElementNS(svg.namespaceURI, "text"));
    element.textContent = line;
    element.setAttribute("y", (height += 16));
  }
  [width, height] = [Math.max(width, 360), height + 6];
  setAttributes(svg, { width, height, viewBox: `0 0 ${width} ${height}` });
}

// The figure as it is shown now, in dark ink, with nothing that needs this page.
function asFile(svg, key) {
  const copy = svg.cloneNode(true);
  if (key) addKey(copy, key.textContent);
  for (const hidden of copy.querySelectorAll("[display=none]")) hidden.remove();
  for (const use of copy.querySelectorAll("use")) use.replaceWith(document.querySelector(use.getAttribute("href")).cloneNode());
  for (const element of [copy, ...copy.querySelectorAll("*")]) {
    for (const name of element.getAttributeNames()) {
      if (/^(data-|aria-|class$|role$|tabindex$|xmlns$)/.test(name)) element.removeAttribute(name);
    }
  }
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

for (const figure of document.querySelectorAll("figure")) {
  const svg = figure.querySelector("svg");
  const name = [figure.matches(".graph") ? null : figure.closest(".type")?.id, svg.getAttribute("aria-label")].filter(Boolean).join(" ");
  const onclick = () => {
    const href = URL.createObjectURL(asFile(svg, figure.querySelector(".key:not([hidden])")));
    make("a", { href, download: `${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.svg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  svg.after(make("button", { type: "button", className: "save screen", ariaLabel: `Save as SVG: ${name}`, onclick }, "Save as SVG"));
}
