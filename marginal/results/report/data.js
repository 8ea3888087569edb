// The pairs that pairs.py wrote, and a helper to show them. Names only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const { names, says, readings, phrases } = data;
const rows = data.rows.map((row, rank) => ({ ...row, rank, key: `${row.cause} ${row.effect}` }));
const rowOf = new Map(rows.map((row) => [row.key, row]));

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}
