// The explanation of a pair or a variable. Its sentences are those of `marginal explain`.
const panel = find("#panel");
const explained = find(".beside-panel"); // The user's DAG stands outside, with numbers of its own.
let pickedKey = null;
let opener = null; // What was last picked outside the panel.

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

function explainVariable(variable) {
  const list = (heading, items, nothing, kind = "") => {
    const entries = items.map(([key, label, detail]) => {
      const button = element("button", { "data-pair": key }, label);
      return element("li", {}, button, element("span", { class: "quiet" }, detail));
    });
    const body = entries.length ? element("ul", { class: `links ${kind}` }, ...entries) : nothing;
    return element("section", {}, element("h3", {}, heading), body);
  };
  const figure = (row) => {
    if (!row.score) return ""; // Knowledge settles it.
    return data.columns.includes("probability") ? cellText(row, "probability") : row.score;
  };
  const claims = (own, label) =>
    rows
      .filter((row) => present[row[own]] === variable && row.mayBe)
      .map((row) => [row.key, label(row), `${cellText(row, "verdict")} ${figure(row)}`]);
  const causes = claims("effect", ({ cause }) => names[cause] + data.earlier[cause]);
  const effects = claims(
    "cause",
    ({ cause, effect }) => names[effect] + data.earlier[cause].replace("earlier", "later"),
  );
  const copies = [...present.keys()].filter((k) => present[k] === variable);
  const ends = copies.flatMap((k) => [`[data-pair^="${k} "]`, `[data-pair$=" ${k}"]`]);
  const touching = `:is(${ends.join()})`;
  const edges = findAll(`#graph .edges ${touching}`).map((edge) => [
    edge.dataset.pair,
    edge.textContent,
    edge.nextElementSibling.textContent,
  ]);
  const none = (possible) => {
    if (!copies.some((k) => possible[k])) return "Your knowledge rules out every column.";
    const among = data.someRuledOut ? " that your knowledge allows" : "";
    return `No sign of any${among}, though a table can miss one.`;
  };
  pickedKey = null;
  show(
    [
      list(`What may cause ${names[variable]}`, causes, none(data.canBeEffect)),
      list(`What ${names[variable]} may cause`, effects, none(data.canBeCause)),
      list("Its edges: how often joined / with these ends", edges, "It has none.", "edges"),
    ],
    [`[data-variable="${variable}"]`, `.edge${touching}`],
  );
}

// A key takes the focus to the explanation, and Escape brings it back. A pointer leaves it alone.
explained.addEventListener("click", ({ target, detail }) => {
  const chosen = target.closest("[data-pair], [data-variable]");
  if (!chosen) return;
  const { pair, variable } = chosen.dataset;
  const [inPanel, isEdge] = [panel.contains(chosen), chosen.closest(".edge, .edges") !== null];
  if (pair) explainPair(...pair.split(" "), isEdge);
  else explainVariable(Number(variable));
  panel.classList.add("open"); // On a small screen it covers the page, so it waits to be asked for.
  if (!inPanel) opener = document.activeElement;
  const byKey = detail === 0;
  if (inPanel || byKey) find("#explanation").focus({ preventScroll: true });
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
