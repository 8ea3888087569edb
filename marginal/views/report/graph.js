// Zoom, dragging and the keyboard for the graph.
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

canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(scale * (event.deltaY < 0 ? 1.1 : 1 / 1.1));
});

// A drag ends in a click on whatever moved along under the pointer, which must pick nothing.
const LONGEST_CLICK = 4; // Pixels.
let dragged = 0;
canvas.addEventListener("pointerdown", () => (dragged = 0));
canvas.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
  if (pointerType !== "mouse" || buttons !== 1) return;
  dragged += Math.hypot(movementX, movementY);
  canvas.scrollBy(-movementX, -movementY);
});
canvas.addEventListener("click", (event) => {
  const byPointer = event.detail > 0;
  if (byPointer && dragged > LONGEST_CLICK) event.stopPropagation();
});

document.addEventListener("click", ({ target }) => {
  if (!canvas.contains(target) && target.closest("[data-pair], [data-variable]")) revealPicked();
});

reachByKeys(graph, [...findAll(".node", graph), ...findAll(".edge", graph)]);
