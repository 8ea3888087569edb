// Saving figures, copying text, and the first view.
for (const button of findAll("[data-save]")) {
  button.addEventListener("click", () => {
    const holder = document.getElementById(button.dataset.save);
    const svg = (holder.content ?? holder).querySelector("svg");
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const download = `${button.dataset.name ?? holder.id}.svg`;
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

keepWordsWhole(find("main"));
explainPair(...(panel.dataset.first || rows[0].key).split(" "));
for (const table of tables) table.draw();
zoomTo(Math.max(fittingScale(), LEGIBLE));
revealPicked();
