// The Compare page: each member's tags under the ensemble's.

import { api, arrowStep, byId, capitalised, complain, count, direction, element, inRuns, isDoubtful, meter, say, wordForm } from "./common.js";
import { hideExplanation, showExplanation } from "./explanation.js";
import { pointAt, spanCounts, syntaxViews } from "./syntax.js";

const SURELY_FITS = 10; // letters of a member's name, in the narrowest strip of labels

const text = byId("text");
const output = byId("sentences");
const disagrees = (word, tag) => tag !== null && tag !== word.tag;
const longest = (names) => Math.max(0, ...names.map((name) => name.length));

function dropChoice() {
  output.querySelector("[aria-current]")?.removeAttribute("aria-current");
  for (const word of output.querySelectorAll(".chosen")) word.classList.remove("chosen");
  hideExplanation();
}

async function choose(column, words, index, values) {
  if (column.ariaCurrent) return;
  output.querySelector("button[tabindex='0']").tabIndex = -1;
  dropChoice();
  Object.assign(column, { tabIndex: 0, ariaCurrent: "true" });
  pointAt(column.closest(".sentence"), index);
  const shown = showExplanation(words, index, values);
  // The word itself comes last, in case its column is taller than the room above the explanation.
  for (const part of [column, column.firstChild]) part.scrollIntoView({ block: "nearest", inline: "nearest" });
  await shown;
}

function wordColumn(words, index, rows) {
  const word = words[index];
  const values = Object.entries(rows).map(([name, row]) => [name, row[index]]);
  const others = values.map(([, value]) => element("bdi", { className: "value" }, value));
  const votes = word.members.map((tag) =>
    element("bdi", { className: disagrees(word, tag) ? "vote differs" : "vote" }, tag ?? "–"),
  );
  const tag = element("bdi", { className: `tag machine ${isDoubtful(word.confidence) ? "doubtful" : ""}` }, word.tag ?? "–");
  const column = element("button", { className: "column", tabIndex: -1 }, wordForm(word), tag, meter(word.confidence), votes, others);
  column.onclick = () => {
    column.focus({ preventScroll: true });
    choose(column, words, index, values).catch(complain);
  };
  // Tab chooses a word too. A press of the mouse waits for its click, lest the page move from under it.
  column.onfocus = () => column.matches(":focus-visible") && column.click();
  return column;
}

function sentenceCard({ words, syntax }, layer, members) {
  const isAlone = Object.keys(words[0].layers).length < 2;
  const names = ["", isAlone && members.length ? "ensemble" : layer, "confidence", ...members, ...Object.keys(syntax.rows)];
  const labels = words.map(() => element("div", { className: "column" }, names.map((name) => element("bdi", {}, name))));
  const strip = element("div", { className: "labels", ariaHidden: "true" }, labels);
  const dir = direction(words);
  const columns = words.map((_, at) => wordColumn(words, at, syntax.rows));
  const lines = element("div", { className: "lines" }, strip, inRuns(words, columns, dir));
  return element("div", { className: "card sentence", dir }, lines, syntaxViews(words, syntax));
}

// Names that may be cut short are numbered, and spelled out above the sentences.
function memberLabels(members) {
  const letters = longest(members);
  byId("members").hidden = letters <= SURELY_FITS;
  byId("members").replaceChildren(...members.map((name) => element("li", {}, element("bdi", {}, name))));
  return members.map((name, at) => (letters > SURELY_FITS ? `${at + 1}. ${name}` : name));
}

async function compare() {
  const asked = text.value;
  const refused = ({ message }) => ({ members: [], sentences: [], problem: capitalised(message) });
  const { layer, members, sentences, problem } = await api("compare", { text: asked }).catch(refused);
  if (asked !== text.value) return;
  if (!problem) sessionStorage.text = asked;
  say();
  dropChoice();
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
  const labels = memberLabels(members);
  output.style.setProperty("--letters", longest([...labels, ...sentences.flatMap(({ syntax }) => Object.keys(syntax.rows))]));
  output.replaceChildren(...sentences.map((sentence) => sentenceCard(sentence, layer, labels)));
  output.querySelector("button")?.setAttribute("tabindex", 0);
  const words = sentences.flatMap((sentence) => sentence.words);
  const disputed = words.filter((word) => word.members.some((tag) => disagrees(word, tag)));
  const unknown = words.filter((word) => word.unknown);
  byId("abstains").hidden = !words.some((word) => [word.tag, ...word.members].includes(null));
  const summary = `${count(words.length, "word")}, ${disputed.length} disputed, ${unknown.length} unknown`;
  byId("summary").textContent = problem ? "" : [summary, ...spanCounts(sentences)].join("; ");
}

output.onkeydown = ({ key, target, altKey }) => {
  if (!target.matches("button")) return true; // the arrow keys scroll a wide tree
  const sentence = target.closest(".sentence");
  const columns = [...output.querySelectorAll("button.column")];
  const next = {
    ArrowUp: sentence.previousElementSibling?.querySelector("button"),
    ArrowDown: sentence.nextElementSibling?.querySelector("button"),
    Escape: text,
  }[key] ?? columns[columns.indexOf(target) + arrowStep(key, sentence.dir)];
  if (!next || altKey) return true;
  next.focus();
  next.click();
  return false;
};

byId("close").onclick = text.onfocus = dropChoice;

let pause;
text.oninput = () => {
  dropChoice();
  clearTimeout(pause);
  pause = setTimeout(() => compare().catch(complain), 150);
};
text.value ||= sessionStorage.text ?? "";
if (text.value && !text.disabled) text.oninput();
