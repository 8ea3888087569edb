// The table of claims. It draws a page of rows at a time, so thousands of pairs stay quick.
const FIRST_ROWS = 15;
const PAGE_ROWS = 100;
const headings = findAll("#ranking th");
const filter = find("#filter");
const view = { column: data.firstOrder, reversed: false, start: 0, rows: FIRST_ROWS };

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
// Each column's first order, and the way in which that runs. Ties keep the order of the claims.
const orders = {};
for (const [column, places] of Object.entries(data.places)) {
  orders[column] = [(a, b) => places[a.rank] - places[b.rank], "descending"];
}
orders.cause = [(a, b) => byName(names[a.cause], names[b.cause]), "ascending"];
orders.effect = [(a, b) => byName(names[a.effect], names[b.effect]), "ascending"];

function forestPlot({ score, low, high }) {
  if (!score) return "";
  const place = (value) => `${50 + 50 * value}%`;
  const range = element("i", { style: `left:${place(low)};right:${place(-high)}` });
  const point = element("b", { style: `left:${place(score)}` });
  return element("span", { class: "forest" }, range, point);
}

// Beside a probability a score is only evidence, and leaves its range to the explanation.
function scoreCell({ score, low, high }) {
  if (!score) return [];
  if (data.firstOrder !== "score") return [score];
  return [element("b", {}, score), element("span", {}, ` (${low} to ${high})`)];
}

// The columns that hold more than their text.
const richCells = {
  cause: (row) => [element("button", { class: "name" }, names[row.cause])],
  effect: (row) => [element("span", { class: "name" }, names[row.effect])],
  score: scoreCell,
  plot: (row) => [forestPlot(row)],
};

function cell(row, column) {
  if (column in richCells) return richCells[column](row);
  return [cellText(row, column)];
}

function tableRow(row) {
  const made = headings.map(({ className, dataset: { column } }) =>
    element("td", { class: className, "data-column": column }, ...cell(row, column)),
  );
  const line = element("tr", { "data-pair": row.key }, ...made);
  line.classList.toggle("firm", Boolean(row.firm));
  line.classList.toggle("picked", row.key === pickedKey);
  return line;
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

const commas = (count) => count.toLocaleString("en");

function filterText() {
  const typed = filter.value.trim();
  return typed ? ` that match the filter “${typed}”` : "";
}

// The rows that match the filter, as sorted.
function foundRows() {
  const typed = filter.value.trim();
  const matches = matchingVariables(typed);
  const found = rows.filter((row) => !typed || matches[row.cause] || matches[row.effect]);
  const [compare] = orders[view.column];
  const unscored = (row) => view.reversed && view.column === "score" && !row.score;
  return found.sort((a, b) => unscored(a) - unscored(b) || compare(a, b) * (view.reversed ? -1 : 1));
}

function drawRows(shown, caption) {
  const body = find("#ranking tbody");
  body.replaceChildren(...shown.map(tableRow));
  keepWordsWhole(body);
  find("#count").textContent = caption;
}

function countText(shown, found) {
  if (!found) return `No variable matches “${filter.value.trim()}”.`;
  if (shown === found) return `All ${commas(found)} pairs${filterText()}`;
  const range = `${commas(view.start + 1)} to ${commas(view.start + shown)}`;
  return `${view.start ? range : `The first ${shown}`} of ${commas(found)} pairs${filterText()}`;
}

function drawTable() {
  const found = foundRows();
  const shown = found.slice(view.start, view.start + view.rows);
  drawRows(shown, countText(shown.length, found.length));
  find("#more").hidden = view.start + shown.length === found.length;
  find("#earlier").hidden = view.start === 0;
  for (const heading of headings) heading.removeAttribute("aria-sort");
  const descending = (orders[view.column][1] === "descending") !== view.reversed;
  const sorted = headings.find((heading) => heading.dataset.column === view.column);
  sorted.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// The rows on show, and every other that the page counts as a cause.
function drawPrintedTable() {
  const found = foundRows();
  const shown = found.filter((row, k) => row.counted || (k >= view.start && k < view.start + view.rows));
  const all = rows.filter((row) => row.counted).length === data.countedCount;
  const total = filterText() ? found.length : data.pairCount;
  drawRows(
    shown,
    `${commas(shown.length)} of ${commas(total)} pairs${filterText()}, with ` +
      `${all ? "every one" : "the first of those"} that a verdict or the full graph counts as a ` +
      "cause. The CSV files have all pairs.",
  );
}

function restart() {
  view.start = 0;
  drawTable();
}

// The focus goes to the first new row, since its button may have moved far down, or be gone.
function turnTo(start, firstNew) {
  Object.assign(view, { start, rows: PAGE_ROWS });
  drawTable();
  findAll("#ranking tbody button")[firstNew].focus();
}

for (const heading of headings.filter(({ dataset }) => dataset.column in orders)) {
  heading.addEventListener("click", () => {
    view.reversed = view.column === heading.dataset.column && !view.reversed;
    view.column = heading.dataset.column;
    restart();
  });
}

find("#more").addEventListener("click", () => {
  if (view.rows === FIRST_ROWS) turnTo(0, FIRST_ROWS);
  else turnTo(view.start + PAGE_ROWS, 0);
});
find("#earlier").addEventListener("click", () => turnTo(view.start - PAGE_ROWS, 0));
filter.addEventListener("input", restart);
// Going back may fill the box in, just after this event and without one of its own.
addEventListener("pageshow", () => setTimeout(restart));
