// A figure is one stop for Tab. Arrow keys move among its parts, and Enter picks one.
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

// `inLine` gives the parts through which a key moves from one of them.
function reachByKeys(figure, parts, inLine = () => parts) {
  figure.setAttribute("role", "group");
  figure.setAttribute("aria-description", "Arrow keys move, Enter explains, and Escape returns.");
  for (const part of parts) {
    part.setAttribute("role", "button");
    part.setAttribute("tabindex", part === parts[0] ? 0 : -1);
  }
  figure.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key in STEPS) {
      const line = inLine(target, key);
      const next = line.at((line.indexOf(target) + STEPS[key]) % line.length);
      figure.querySelector("[tabindex='0']").setAttribute("tabindex", -1);
      next.setAttribute("tabindex", 0);
      next.focus();
    } else if (key === "Enter" || key === " ") {
      target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else {
      return;
    }
    event.preventDefault();
  });
}

for (const figure of findAll("#finding .frame > svg")) {
  reachByKeys(figure, findAll("[data-pair]", figure));
}

const heatCells = findAll("#heat-map [data-pair]");
for (const cell of heatCells) {
  const row = rowOf.get(cell.dataset.pair);
  const pair = `${names[row.cause]}${data.earlier[row.cause]} on ${names[row.effect]}`;
  cell.setAttribute("aria-label", `${pair}: ${cellText(row, "verdict")}`);
}
reachByKeys(find("#heat-map > svg"), heatCells, (from, key) => {
  const shared = key === "ArrowUp" || key === "ArrowDown" ? "x" : "y";
  return heatCells.filter((cell) => cell.getAttribute(shared) === from.getAttribute(shared));
});
