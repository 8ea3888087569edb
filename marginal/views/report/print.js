// On paper nothing can be unfolded, scrolled or zoomed, so all of that is done beforehand.
const PAPER = { width: 680, height: 780 }; // Pixels that fit both A4 and Letter, with the key.
const LEAST_PRINTED_SCALE = 0.74; // Names are then over 7 points high.
let openedToPrint = [];

// Where each stretch of `room` starts, so that they cover `length` and overlap by `overlap`.
function stretches(length, room, overlap) {
  if (length <= room) return [0];
  const steps = Math.ceil((length - room) / (room - overlap));
  return Array.from({ length: steps + 1 }, (_, k) => (k * (length - room)) / steps);
}

// A graph that is too large for one page, in legible parts. Each name is whole in one of them.
function graphInParts() {
  const width = Math.min(PAPER.width / LEAST_PRINTED_SCALE, natural.width);
  const height = Math.min(PAPER.height / LEAST_PRINTED_SCALE, natural.height);
  const boxes = findAll("#canvas .node rect");
  const largest = (side) => Math.max(...boxes.map((box) => box[side].baseVal.value));
  const tops = stretches(natural.height, height, largest("height"));
  const lefts = stretches(natural.width, width, largest("width"));
  if (tops.length === 1 && lefts.length === 1) return [];
  return tops.flatMap((top, row) =>
    lefts.map((left, column) => {
      const part = graph.cloneNode(true);
      part.setAttribute("viewBox", `${natural.x + left} ${natural.y + top} ${width} ${height}`);
      const [across, down] = [width, height].map((side) => side * LEAST_PRINTED_SCALE);
      part.style.cssText = `width:${across}px;height:${down}px`;
      const place = `row ${row + 1} of ${tops.length}, column ${column + 1} of ${lefts.length}`;
      return element("figure", {}, element("figcaption", {}, `The graph enlarged: ${place}`), part);
    }),
  );
}

addEventListener("beforeprint", () => {
  openedToPrint.push(...findAll("main details:not([open])"));
  for (const list of openedToPrint) list.open = true;
  canvas.style.setProperty("--printed-height", `${Math.min(natural.height, PAPER.height)}px`);
  find("#graph-parts").replaceChildren(...graphInParts());
  for (const table of tables) table.drawToPrint();
});

addEventListener("afterprint", () => {
  for (const list of openedToPrint) list.open = false;
  openedToPrint = [];
  find("#graph-parts").replaceChildren();
  for (const table of tables) table.draw();
});
