// The tables of pairs. Each draws a page of rows at a time, so thousands of pairs stay quick.
const PAGE_ROWS = 100;
// What a table's heading says of its order by a column, and of the reverse.
const ORDER_NAMES = {
  cause: ["by cause, A to Z", "by cause, Z to A"],
  effect: ["by effect, A to Z", "by effect, Z to A"],
  lag: ["longest lag first", "shortest lag first"],
  probability: ["most probable first", "least probable first"],
  verdict: ["firmest cause first", "firmest cause last"],
  size: ["largest size first, in standard deviations", "smallest size first, in standard deviations"],
  score: ["most stable first", "least stable first"],
  against: ["most often denied first", "least often denied first"],
  true_ancestor: ["true causes first", "true causes last"],
};

function orderText(column, reversed) {
  const order = ORDER_NAMES[column]?.[Number(reversed)];
  const outcomeApart = data.outcome !== null && (column === "probability" || column === "score");
  const apart = outcomeApart ? ` (effects on ${data.outcome} come ${reversed ? "last" : "first"})` : "";
  return order ? `, ${order}${apart}` : "";
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const isName = (column) => column === "cause" || column === "effect";

// Ties keep the order of the claims.
function compare(column, a, b) {
  if (isName(column)) return byName(names[a[column]], names[b[column]]);
  return data.places[column][a.rank] - data.places[column][b.rank];
}

// A row with nothing to sort by comes last, whichever way the order runs.
function isBlank(column, row, reversed) {
  if (column === "score") return reversed && !row.score;
  if (column === "probability") return reversed && !cellText(row, column);
  return !data.places[column][row.rank] || !cellText(row, column);
}

function forestPlot({ score, low, high }) {
  if (!score) return "";
  const place = (value) => `${50 + 50 * value}%`;
  const range = element("i", { style: `left:${place(low)};right:${place(-high)}` });
  const point = element("b", { style: `left:${place(score)}` });
  return element("span", { class: "forest" }, range, point);
}

// The columns that hold more than their text.
const richCells = {
  cause: (row) => [element("button", { class: "name" }, names[row.cause])],
  effect: (row) => [element("span", { class: "name" }, names[row.effect])],
  verdict: (row) => [
    cellText(row, "verdict"),
    row.note && (row.mayBe || row.counted) ? element("span", { class: "note" }, row.note) : "",
  ],
  score: ({ score, low, high }) =>
    score ? [element("b", {}, score), element("span", {}, ` (${low} to ${high})`)] : [],
  plot: (row) => [forestPlot(row)],
};

function cell(row, column) {
  if (column in richCells) return richCells[column](row);
  return [cellText(row, column)].filter(Boolean);
}

// Without case, accents, or the difference between a space, a dot, a hyphen and an underscore.
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().replace(/[\s_.-]+/g, " ").trim();
const foldedNames = names.map(folded);

// A whole name means that column alone, so that X1 is not also X10.
function matchingVariables(typed) {
  const wanted = folded(typed);
  if (names.includes(typed)) return names.map((name) => name === typed);
  const whole = foldedNames.includes(wanted);
  return foldedNames.map((name) => (whole ? name === wanted : name.includes(wanted)));
}

const commas = (count) => count.toLocaleString("en");

class PairTable {
  constructor(section) {
    this.part = (selector) => section.querySelector(selector);
    this.headings = findAll("th", section);
    this.hasVerdicts = section.id === "claims";
    this.firstRows = Number(section.dataset.rows);
    this.view = { column: section.dataset.order, reversed: false, start: 0, rows: this.firstRows };

    for (const heading of this.headings.filter(({ dataset }) => dataset.column in data.places)) {
      heading.addEventListener("click", () => this.sortBy(heading.dataset.column));
    }
    this.part(".more").addEventListener("click", () => {
      if (this.view.rows === this.firstRows) this.turnTo(0, this.firstRows);
      else this.turnTo(this.view.start + PAGE_ROWS, 0);
    });
    this.part(".earlier").addEventListener("click", () => this.turnTo(this.view.start - PAGE_ROWS, 0));
    this.part("input").addEventListener("input", () => this.restart());
    // Going back may fill the box in, just after this event and without one of its own.
    addEventListener("pageshow", () => setTimeout(() => this.restart()));
  }

  get typed() {
    return this.part("input").value.trim();
  }

  get filterText() {
    return this.typed ? ` that match the filter “${this.typed}”` : "";
  }

  // The rows that match the filter, as sorted.
  foundRows() {
    const [typed, { column, reversed }] = [this.typed, this.view];
    const matches = matchingVariables(typed);
    const found = rows.filter((row) => !typed || matches[row.cause] || matches[row.effect]);
    const blank = (row) => isBlank(column, row, reversed);
    return found.sort((a, b) => blank(a) - blank(b) || compare(column, a, b) * (reversed ? -1 : 1));
  }

  tableRow(row) {
    const made = this.headings.map(({ className, dataset: { column } }) =>
      element("td", { class: className, "data-column": column }, ...cell(row, column)),
    );
    const line = element("tr", { "data-pair": row.key }, ...made);
    line.classList.toggle("firm", this.hasVerdicts && Boolean(row.firm));
    line.classList.toggle("picked", row.key === pickedKey);
    return line;
  }

  drawRows(shown, caption) {
    this.part("tbody").replaceChildren(...shown.map((row) => this.tableRow(row)));
    keepWordsWhole(this.part("tbody"));
    this.part(".count").textContent = caption;
  }

  countText(shown, found) {
    const { start } = this.view;
    if (!found) return `No column matches “${this.typed}”.`;
    if (shown === found) return `All ${commas(found)} pairs${this.filterText}`;
    const range = start ? `${commas(start + 1)} to ${commas(start + shown)}` : `The first ${shown}`;
    return `${range} of ${commas(found)} pairs${this.filterText}`;
  }

  draw() {
    const [found, { column, reversed, start, rows: count }] = [this.foundRows(), this.view];
    const shown = found.slice(start, start + count);
    this.drawRows(shown, this.countText(shown.length, found.length));
    this.part(".more").hidden = start + shown.length === found.length;
    this.part(".earlier").hidden = start === 0;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    const way = isName(column) === reversed ? "descending" : "ascending";
    this.part(`th[data-column=${column}]`).setAttribute("aria-sort", way);
    this.part(".order").textContent = orderText(column, reversed);
  }

  // The rows on show, and in the table of claims every other that the page counts as a cause.
  drawToPrint() {
    if (!this.hasVerdicts) return;
    const [found, { start, rows: count }] = [this.foundRows(), this.view];
    const shown = found.filter((row, k) => row.counted || (k >= start && k < start + count));
    const all = rows.filter((row) => row.counted).length === data.countedCount;
    const total = this.typed ? found.length : data.pairCount;
    this.drawRows(
      shown,
      `${commas(shown.length)} of ${commas(total)} pairs${this.filterText}, with ` +
        `${all ? "every one" : "the first of those"} that a verdict or the full graph counts as a ` +
        "cause. The CSV files have all pairs.",
    );
  }

  sortBy(column) {
    this.view.reversed = this.view.column === column && !this.view.reversed;
    this.view.column = column;
    this.restart();
  }

  restart() {
    this.view.start = 0;
    this.draw();
  }

  // The focus goes to the first new row, since its button may have moved far down, or be gone.
  turnTo(start, firstNew) {
    Object.assign(this.view, { start, rows: PAGE_ROWS });
    this.draw();
    findAll("button", this.part("tbody"))[firstNew].focus();
  }
}

const tables = findAll(".pairs").map((section) => new PairTable(section));
