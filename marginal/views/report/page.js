// Saving figures, copying text, printing, and the first view.
for (const button of findAll("[data-save]")) {
  button.addEventListener("click", () => {
    const svg = document.getElementById(`${button.dataset.save}-file`).content.querySelector("svg");
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const download = `${button.dataset.save}.svg`;
    element("a", { href: URL.createObjectURL(file), download }).click();
  });
}

for (const button of findAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const holder = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(holder); // So Ctrl-C works where the clipboard is barred.
    await navigator.clipboard.writeText(holder.textContent.trim().replace(/\s+/g, " "));
    button.textContent = "Copied";
  });
}

// On paper nothing can be unfolded or scrolled, so that is done beforehand.
let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint.push(...findAll("main details:not([open])"));
  for (const list of openedToPrint) list.open = true;
  canvas.style.setProperty("--natural-height", `${natural.height}px`);
  for (const table of tables) table.drawToPrint();
});
addEventListener("afterprint", () => {
  for (const list of openedToPrint) list.open = false;
  openedToPrint = [];
  for (const table of tables) table.draw();
});

keepWordsWhole(find("main"));
if (panel.dataset.first) explainPair(...panel.dataset.first.split(" "));
for (const table of tables) table.draw();
zoomTo(Math.max(fittingScale(), LEGIBLE));
revealPicked();
