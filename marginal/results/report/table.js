// The table of claims. It draws only the rows on show, so thousands of pairs stay quick.
const FIRST_ROWS = 15;
const PRINTED_ROWS = 60;
const headings = findAll("#ranking th");
const filter = find("#filter");
const view = { column: "score", reversed: false, rows: FIRST_ROWS };

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
// Each column's first order, and the way in which that runs. Ties keep the order of the ranking.
const orders = {};
for (const [column, places] of Object.entries(data.places)) {
  orders[column] = [(a, b) => places[a.rank] - places[b.rank], "descending"];
}
orders.cause = [(a, b) => byName(names[a.cause], names[b.cause]), "ascending"];
orders.effect = [(a, b) => byName(names[a.effect], names[b.effect]), "ascending"];
orders.score = [(a, b) => a.rank - b.rank, "descending"];

function forestPlot({ score, low, high }) {
  if (!score) return "";
  const place = (value) => `${50 + 50 * value}%`;
  const range = element("i", { style: `left:${place(low)};right:${place(-high)}` });
  const point = element("b", { style: `left:${place(score)}` });
  return element("span", { class: "forest" }, range, point);
}

// The columns that hold more than their text.
const richCells = {
  cause: (row) => [element("button", {}, names[row.cause])],
  score: ({ score, low, high }) =>
    score ? [element("b", {}, score), element("span", {}, ` (${low} to ${high})`)] : [],
  plot: (row) => [forestPlot(row)],
};

function cell(row, column) {
  if (column in richCells) return richCells[column](row);
  return [phrases[row.cells[data.columns.indexOf(column)]]];
}

function tableRow(row) {
  const made = headings.map(({ className, dataset: { column } }) =>
    element("td", { class: className, "data-column": column }, ...cell(row, column)),
  );
  const state = `reading-${row.reading}${row.key === pickedKey ? " picked" : ""}`;
  return element("tr", { "data-pair": row.key, class: state }, ...made);
}

// Without case, accents, or the difference between a space, a dot, a hyphen and an underscore.
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().replace(/[\s_.-]+/g, " ").trim();
const foldedNames = names.map(folded);

// A whole name means that variable alone, so that X1 is not also X10.
function matchingVariables(typed) {
  const wanted = folded(typed);
  if (names.includes(typed)) return names.map((name) => name === typed);
  const whole = foldedNames.includes(wanted);
  return foldedNames.map((name) => (whole ? name === wanted : name.includes(wanted)));
}

function countText(shown, found, typed) {
  if (!found) return `No variable matches “${typed}”.`;
  const [part, whole] = [shown, found].map((count) => count.toLocaleString("en"));
  const amount = shown < found ? `The first ${part} of ${whole}` : `All ${whole}`;
  return `${amount} pairs${typed ? ` that match the filter “${typed}”` : ""}`;
}

function drawTable(most = view.rows) {
  const typed = filter.value.trim();
  const matches = matchingVariables(typed);
  const found = rows.filter((row) => !typed || matches[row.cause] || matches[row.effect]);
  const [compare, direction] = orders[view.column];
  const unscored = (row) => view.reversed && view.column === "score" && !row.score;
  found.sort((a, b) => unscored(a) - unscored(b) || compare(a, b) * (view.reversed ? -1 : 1));
  const shown = found.slice(0, most);
  find("#ranking tbody").replaceChildren(...shown.map(tableRow));
  find("#count").textContent = countText(shown.length, found.length, typed);
  find("#more").hidden = shown.length === found.length;
  for (const heading of headings) heading.removeAttribute("aria-sort");
  const descending = (direction === "descending") !== view.reversed;
  const sorted = headings.find((heading) => heading.dataset.column === view.column);
  sorted.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const heading of headings.filter(({ dataset }) => dataset.column in orders)) {
  heading.addEventListener("click", () => {
    view.reversed = view.column === heading.dataset.column && !view.reversed;
    view.column = heading.dataset.column;
    drawTable();
  });
}

find("#more").addEventListener("click", () => {
  view.rows = Math.max(4 * view.rows, 100);
  drawTable();
});
filter.addEventListener("input", () => drawTable());
// Going back may fill the box in, just after this event and without one of its own.
addEventListener("pageshow", () => setTimeout(drawTable));
addEventListener("beforeprint", () => drawTable(Math.max(view.rows, PRINTED_ROWS)));
addEventListener("afterprint", () => drawTable());
