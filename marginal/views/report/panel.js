// The explanation of a pair. Its sentences are those of `marginal explain`.
const panel = find("#panel");
const explained = find(".beside-panel"); // The user's DAG stands outside, with numbers of its own.
let pickedKey = null;
let opener = null; // What was last picked.

function voteTable(table) {
  const lines = table.map((line, k) =>
    element("tr", {}, ...line.map((cell) => element(k ? "td" : "th", {}, phrases[cell]))),
  );
  return element("table", { class: "votes" }, ...lines);
}

function sectionOf({ texts, table }, firm = false) {
  const [heading, answer, ...lines] = texts.map((number) => phrases[number]);
  return element(
    "section",
    {},
    element("h3", {}, heading),
    element("p", { class: firm ? "answer firm" : "answer" }, answer),
    element("ul", {}, ...lines.map((line) => element("li", {}, line))),
    table ? voteTable(table) : "",
  );
}

function show(sections, highlighted) {
  find("#explanation").replaceChildren(...sections);
  keepWordsWhole(panel);
  panel.scrollTop = 0;
  for (const old of findAll(".picked")) old.classList.remove("picked");
  for (const part of findAll(highlighted.join(), explained)) part.classList.add("picked");
}

const edgeSelector = (a, b) => `.edge:is([data-pair="${a} ${b}"], [data-pair="${b} ${a}"])`;

function explainPair(a, b, edgeFirst = false) {
  // With lags, only one way of a pair may be a claim.
  const found = [rowOf.get(`${a} ${b}`), rowOf.get(`${b} ${a}`)].filter(Boolean);
  pickedKey = found[0]?.key ?? `${a} ${b}`;
  const marked = [`[data-pair="${pickedKey}"]`, edgeSelector(a, b)];
  marked.push(...[a, b].map((k) => `[data-variable="${present[k]}"]`));
  if (!found.length) {
    const advice = `This page lacks ${names[a]} and ${names[b]}. Use marginal explain.`;
    return show([element("p", {}, advice)], marked);
  }
  for (const path of found[0].section.paths ?? []) {
    marked.push(...path.slice(1).map((node, k) => edgeSelector(path[k], node)));
  }
  const claims = found.map((row) => sectionOf(row.section, row.firm));
  const edge = sectionOf(data.edges[`${a} ${b}`] ?? data.edges[`${b} ${a}`]);
  show(edgeFirst ? [edge, ...claims] : [...claims, edge], marked);
}

// A key takes the focus to the explanation, and Escape brings it back. A pointer leaves it alone.
explained.addEventListener("click", ({ target, detail }) => {
  const chosen = target.closest("[data-pair]");
  if (!chosen) return;
  explainPair(...chosen.dataset.pair.split(" "), chosen.closest(".edge, .edges") !== null);
  panel.classList.add("open"); // On a small screen it covers the page, so it waits to be asked for.
  opener = document.activeElement;
  const byKey = detail === 0;
  if (byKey) find("#explanation").focus({ preventScroll: true });
});

// The style sheet's scroll padding keeps it clear of the panel and of a table's headings.
function revealFocus() {
  const focused = document.activeElement;
  if (focused.matches(":focus-visible") && !panel.contains(focused)) {
    focused.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function closePanel() {
  const wasWithin = panel.contains(document.activeElement);
  panel.classList.remove("open");
  if (wasWithin) opener?.focus();
}

document.addEventListener("focusin", revealFocus);
find("#close").addEventListener("click", closePanel);
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closePanel();
});
