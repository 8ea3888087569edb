// A figure is one stop for Tab. Arrow keys move among its parts, and Enter picks one.
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function reachByKeys(figure, parts) {
  figure.setAttribute("role", "group");
  figure.setAttribute("aria-description", "Arrow keys move, Enter explains, and Escape returns.");
  for (const part of parts) {
    part.setAttribute("role", "button");
    part.setAttribute("tabindex", part === parts[0] ? 0 : -1);
  }
  figure.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key in STEPS) {
      const next = parts.at((parts.indexOf(target) + STEPS[key]) % parts.length);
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
