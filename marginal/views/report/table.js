// The tables of pairs. Each draws more rows only when asked, so thousands of pairs stay quick.
const PAGE_ROWS = 100;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const isName = (column) => column === "cause" || column === "effect";

// Ties keep the order of the claims.
function compare(column, a, b) {
  if (isName(column)) return byName(names[a[column]], names[b[column]]);
  return data.places[column][a.rank] - data.places[column][b.rank];
}

// A row with nothing to sort by comes last, whichever way the order runs.
function isBlank(column, row, reversed) {
  if (isName(column)) return false;
  if (column === "score" || column === "probability") return reversed && !cellText(row, column);
  return !data.places[column][row.rank] || !cellText(row, column);
}

function cell(row, column) {
  if (column === "cause") return [element("button", { class: "name" }, names[row.cause])];
  if (column === "effect") return [element("span", { class: "name" }, names[row.effect])];
  const text = cellText(row, column);
  if (column === "verdict" && row.note) return [text, element("span", { class: "note" }, row.note)];
  if (column !== "score" || !text) return [text].filter(Boolean);
  const [score, range] = text.split(/(?= \()/);
  return [element("b", {}, score), element("span", {}, range)];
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
    this.view = { column: section.dataset.order, reversed: false, rows: this.firstRows };

    for (const heading of this.headings) {
      heading.addEventListener("click", () => this.sortBy(heading.dataset.column));
    }
    this.part(".more").addEventListener("click", () => this.showMore());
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
    if (!found) return `No column matches “${this.typed}”.`;
    if (shown === found) return `All ${commas(found)} pairs${this.filterText}`;
    return `The first ${commas(shown)} of ${commas(found)} pairs${this.filterText}`;
  }

  draw() {
    const [found, { column, reversed, rows: count }] = [this.foundRows(), this.view];
    const shown = found.slice(0, count);
    this.drawRows(shown, this.countText(shown.length, found.length));
    this.part(".more").hidden = shown.length === found.length;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    const way = isName(column) === reversed ? "descending" : "ascending";
    this.part(`th[data-column=${column}]`).setAttribute("aria-sort", way);
  }

  // The rows on show, and in the table of claims every other that the page counts as a cause.
  drawToPrint() {
    if (!this.hasVerdicts) return;
    const found = this.foundRows();
    const shown = found.filter((row, k) => row.counted || k < this.view.rows);
    const all = rows.filter((row) => row.counted).length === data.countedCount;
    const total = this.typed ? found.length : data.pairCount;
    this.drawRows(
      shown,
      `${commas(shown.length)} of ${commas(total)} pairs${this.filterText}, with ` +
        `${all ? "every one" : "the first of those"} that a verdict or the full graph counts as a ` +
        "cause. The CSV files have all pairs.",
    );
  }

  filterBy(name) {
    this.part("input").value = name;
    this.restart();
    this.part("table").scrollIntoView({ block: "nearest" });
  }

  sortBy(column) {
    this.view.reversed = this.view.column === column && !this.view.reversed;
    this.view.column = column;
    this.restart();
  }

  restart() {
    this.view.rows = Math.min(this.view.rows, this.firstRows + PAGE_ROWS);
    this.draw();
  }

  // The focus goes to the first new row, since its button may have moved far down, or be gone.
  showMore() {
    const firstNew = this.view.rows;
    this.view.rows += PAGE_ROWS;
    this.draw();
    findAll("button", this.part("tbody"))[firstNew].focus();
  }
}

const tables = findAll(".pairs").map((section) => new PairTable(section));
