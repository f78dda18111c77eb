// The Compare page: each member's tags under the ensemble's.

import { api, arrowStep, byId, complain, count, direction, element, isDoubtful, meter, say, wordForm } from "./common.js";
import { showExplanation } from "./explanation.js";
import { syntaxViews } from "./syntax.js";

const text = byId("text");
const output = byId("sentences");
const disagrees = (word, tag) => tag !== null && tag !== word.tag;

function wordColumn(word, index, words) {
  const votes = word.members.map((tag) =>
    element("bdi", { className: disagrees(word, tag) ? "vote differs" : "vote" }, tag ?? "–"),
  );
  const tag = element("bdi", { className: `tag machine ${isDoubtful(word.confidence) ? "doubtful" : ""}` }, word.tag);
  const column = element("button", { className: "column", tabIndex: -1 }, wordForm(word), tag, meter(word.confidence), votes);
  column.onclick = () => column.focus();
  column.onfocus = () => {
    for (const other of output.querySelectorAll("[tabindex='0']")) Object.assign(other, { tabIndex: -1, ariaCurrent: null });
    Object.assign(column, { tabIndex: 0, ariaCurrent: "true" });
    showExplanation(words, index).catch(complain);
  };
  return column;
}

function sentenceCard({ words, syntax }, members) {
  const names = ["", members.length ? "ensemble" : "tag", "confidence", ...members];
  const labels = words.map(() => element("div", { className: "column" }, names.map((name) => element("bdi", {}, name))));
  const strip = element("div", { className: "labels", ariaHidden: "true" }, labels);
  const lines = element("div", { className: "lines" }, strip, words.map(wordColumn));
  return element("div", { className: "card sentence", dir: direction(words) }, lines, syntaxViews(words, syntax));
}

async function compare() {
  const asked = (sessionStorage.text = text.value);
  const { members, sentences } = await api("compare", { text: asked });
  if (asked !== text.value) return;
  say();
  output.replaceChildren(...sentences.map((sentence) => sentenceCard(sentence, members)));
  output.querySelector("button")?.setAttribute("tabindex", 0);
  const words = sentences.flatMap((sentence) => sentence.words);
  const disputed = words.filter((word) => word.members.some((tag) => disagrees(word, tag)));
  const unknown = words.filter((word) => word.unknown);
  byId("summary").textContent = `${count(words.length, "word")}, ${disputed.length} disputed, ${unknown.length} unknown`;
}

output.onkeydown = ({ key, target, altKey }) => {
  const sentence = target.closest(".sentence");
  const columns = [...output.querySelectorAll("button.column")];
  const next = {
    ArrowUp: sentence.previousElementSibling?.querySelector("button"),
    ArrowDown: sentence.nextElementSibling?.querySelector("button"),
    Escape: text,
  }[key] ?? columns[columns.indexOf(target) + arrowStep(key, sentence.dir)];
  if (!next || altKey) return true;
  next.focus();
  return false;
};

let pause;
text.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(() => compare().catch(complain), 150);
};
text.value ||= sessionStorage.text ?? "";
if (text.value && !text.disabled) text.oninput();
