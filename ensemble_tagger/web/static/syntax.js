// A sentence's chunks, phrase tree and dependency arcs. The browser lays them out, so they turn round with the text.

import { capitalised, element } from "./common.js";

function phrase([label, ...parts]) {
  const name = element("bdi", { className: "name" }, label);
  if (typeof parts[0] === "string") return element("div", { className: "leaf" }, name, element("bdi", {}, parts[0]));
  return element("div", { className: "phrase" }, name, element("div", { className: "parts" }, parts.map(phrase)));
}

// Each word takes two columns of a grid, so that an arc can end at its middle. An arc clears the shorter ones under it.
function arcs(words, heads, relations) {
  const links = heads.map((head, at) => ({ head, word: at + 1, ends: [head || at + 1, at + 1].sort((a, b) => a - b) }));
  const length = ({ head, ends }) => (head ? ends[1] - ends[0] : words.length);
  const heights = Array(words.length + 1).fill(0);
  const drawn = links.sort((a, b) => length(a) - length(b)).map(({ head, word, ends: [first, last] }) => {
    const height = 1 + Math.max(...(head ? heights.slice(first, last) : heights));
    heights.fill(height, first, last);
    const className = `arc ${!head ? "root" : head < word ? "forward" : "backward"}`;
    const arc = element("div", { className }, element("bdi", { className: "name" }, relations[word - 1]));
    Object.assign(arc.style, { gridColumn: `${2 * first} / ${2 * last + !head}`, height: `${1.25 * height}rem` });
    return arc;
  });
  const forms = words.map((word) => element("bdi", { className: "word" }, word.text));
  const grid = element("div", { className: "arcs" }, drawn.reverse(), forms);
  grid.style.gridTemplateColumns = `repeat(${2 * words.length}, 1fr)`;
  return grid;
}

export function syntaxViews(words, { chunks, tree, problem, heads, relations }) {
  const views = {
    chunks: chunks && element("div", { className: "chunks" }, chunks.map(phrase)),
    grammar: tree ? phrase(tree) : problem && element("p", { className: "quiet", dir: "ltr" }, capitalised(problem)),
    dependencies: heads && arcs(words, heads, relations),
  };
  return Object.entries(views)
    .filter(([, view]) => view)
    .map(([name, view]) => element("figure", { className: "syntax" }, element("figcaption", {}, name), element("div", {}, view)));
}
