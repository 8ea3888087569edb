// The pairs that pairs.py wrote, and helpers to show them. Names only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const { names, present, phrases } = data;
const rows = data.rows.map((row, rank) => ({ ...row, rank, key: `${row.cause} ${row.effect}` }));
const rowOf = new Map(rows.map((row) => [row.key, row]));
const cellText = (row, column) => phrases[row.cells[data.columns.indexOf(column)]] ?? "";

const find = (selector) => document.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A browser would break a line after any hyphen: within "-->", a flag, a number or a name. And it
// would break a very long name anywhere, though an underscore is the better place.
const LONGEST_WORD = 24;

function wholeWord(word) {
  if (word.length > LONGEST_WORD) {
    return word.split(/(?<=_)/).flatMap((part) => [part, element("wbr", {})]);
  }
  return word.includes("-") ? element("span", { class: "word" }, word) : word;
}

function keepWordsWhole(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (/[-_]/.test(text.data) && !text.parentElement.closest("svg, .word")) {
      text.replaceWith(...text.data.split(/(\s+)/).flatMap(wholeWord));
    }
  }
}
