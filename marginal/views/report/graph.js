// Zoom, picking a column, and the keyboard for the graph.
const canvas = find("#canvas");
const graph = canvas.querySelector("svg");
const natural = graph.viewBox.baseVal;
const LEGIBLE = 0.85; // Names are then 11 px high.
let scale = 1;

function fittingScale() {
  const height = parseFloat(getComputedStyle(canvas).maxHeight) - 4;
  return Math.min(canvas.clientWidth / natural.width, height / natural.height, 1.2);
}

// Keeps what is in the middle of the canvas there.
function zoomTo(wanted) {
  const across = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
  const down = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
  scale = Math.min(Math.max(wanted, Math.min(fittingScale(), 0.5)), 4);
  const [width, height] = [natural.width * scale, natural.height * scale].map(Math.floor);
  graph.style.cssText = `min-width:100%;width:${width}px;height:${height}px`;
  canvas.scrollLeft = across * canvas.scrollWidth - canvas.clientWidth / 2;
  canvas.scrollTop = down * canvas.scrollHeight - canvas.clientHeight / 2;
}

// Scrolls the canvas, and not the page, to what is picked.
function revealPicked() {
  const picked = graph.querySelector(".node.picked")?.getBoundingClientRect();
  if (!picked) return;
  const frame = canvas.getBoundingClientRect();
  if (picked.left < frame.left || picked.right > frame.right) {
    canvas.scrollLeft += picked.left - frame.left - frame.width / 2;
  }
  if (picked.top < frame.top || picked.bottom > frame.bottom) {
    canvas.scrollTop += picked.top - frame.top - frame.height / 2;
  }
}

for (const button of findAll("[data-zoom]")) {
  const { zoom } = button.dataset;
  button.addEventListener("click", () => zoomTo(zoom === "fit" ? fittingScale() : scale * zoom));
}

// A column's pairs are in the table below the graph.
document.addEventListener("click", ({ target }) => {
  const node = target.closest("#canvas [data-variable]");
  if (node) tables.at(-1).filterBy(names[node.dataset.variable]);
  else if (!canvas.contains(target) && target.closest("[data-pair]")) revealPicked();
});

reachByKeys(graph, [...findAll(".node", graph), ...findAll(".edge", graph)]);
