// A sentence's spans, phrase tree and dependency arcs. The browser lays them out, so they turn round with the text.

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
  const room = Array(words.length + 1).fill(4); // in letters: a word is as wide as the label of a short arc from it
  const heights = Array(words.length + 1).fill(0);
  const drawn = links.sort((a, b) => length(a) - length(b)).map(({ head, word, ends: [first, last] }) => {
    const height = 1 + Math.max(...(head ? heights.slice(first, last) : heights));
    heights.fill(height, first, last);
    if (last - first < 3) for (const end of [first, last]) room[end] = Math.max(room[end], relations[word - 1].length);
    const className = `arc ${!head ? "root" : head < word ? "forward" : "backward"}`;
    const arc = element("div", { className }, element("bdi", { className: "name" }, relations[word - 1]));
    Object.assign(arc.style, { gridColumn: `${2 * first} / ${2 * last + !head}`, height: `${1.25 * height}rem` });
    return arc;
  });
  const forms = words.map((word) => element("bdi", { className: "word" }, word.text));
  forms.forEach((form, at) => (form.style.minWidth = `${0.8 * room[at + 1] + 2}ch`));
  const grid = element("div", { className: "arcs" }, drawn.reverse(), forms);
  grid.style.gridTemplateRows = `${1.25 * (Math.max(...heights) + 1)}rem auto`;
  return grid;
}

const figure = (name, view, note) =>
  element("figure", { className: "syntax" }, element("figcaption", {}, name), element("div", {}, view), note);

function spanFigure({ layer, members, phrases }) {
  const drawn = element("div", { className: members.length ? "chunks dissent" : "chunks" }, phrases.map(phrase));
  return figure(members.length ? `${layer}, according to ${members.join(", ")}` : layer, drawn);
}

// The model's spans in a text, by type: "ner: 2 PER, 1 LOC".
export function spanCounts(sentences) {
  const own = sentences.flatMap(({ syntax }) => syntax.spans).filter(({ members }) => !members.length);
  return [...Map.groupBy(own, ({ layer }) => layer)].map(([layer, readings]) => {
    const found = readings.flatMap(({ phrases }) => phrases).filter(([, first]) => typeof first !== "string");
    const counts = [...Map.groupBy(found, ([type]) => type)].map(([type, all]) => `${all.length} ${type}`);
    return `${layer}: ${counts.join(", ") || "none"}`;
  });
}

function grammarFigure(words, { tree, retagged, problem }) {
  if (!tree) return problem && figure("grammar", element("p", { className: "quiet", dir: "ltr" }, capitalised(problem)));
  const drawn = phrase(tree);
  const leaves = drawn.querySelectorAll(".leaf");
  const changes = Object.entries(retagged).flatMap(([at, tag], number) => {
    leaves[at].classList.add("retagged");
    return [number ? "; " : "", element("bdi", {}, words[at].text), ` as ${tag}, not ${words[at].tag}`];
  });
  const note = element("p", { dir: "ltr" }, "The tags above do not fit the grammar. This tree reads ", changes, ".");
  return figure("grammar", drawn, changes.length > 0 && note);
}

export function syntaxViews(words, syntax) {
  const { spans, heads, relations } = syntax;
  return [
    ...spans.map(spanFigure),
    grammarFigure(words, syntax),
    heads && figure("dependencies", arcs(words, heads, relations)),
  ];
}

// Marks a word in each drawing of its sentence, and slides a wide drawing to it.
export function pointAt(card, index) {
  for (const drawing of card.querySelectorAll(".syntax > div")) {
    const word = drawing.querySelectorAll(".leaf, .word")[index];
    if (!word) continue;
    word.classList.add("chosen");
    const [inner, outer] = [word, drawing].map((node) => node.getBoundingClientRect());
    drawing.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
  }
}
