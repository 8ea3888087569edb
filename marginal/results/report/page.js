// Saving figures, and the first view.
for (const button of findAll("[data-save]")) {
  button.addEventListener("click", () => {
    const holder = document.getElementById(button.dataset.save);
    const svg = (holder.content ?? holder).querySelector("svg");
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const download = `${button.dataset.name ?? holder.id}.svg`;
    element("a", { href: URL.createObjectURL(file), download }).click();
  });
}

keepWordsWhole(find("main"));
const leadingKey = find("#finding [data-pair]")?.dataset.pair ?? rows[0].key;
explainPair(...leadingKey.split(" "));
drawTable();
zoomTo(Math.max(fittingScale(), LEGIBLE));
revealPicked();
