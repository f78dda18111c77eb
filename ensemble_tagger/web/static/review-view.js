// Draws the Review page from its state.

import { byId, capitalised, count, direction, element, inRuns, percent, wordForm } from "./common.js";
import { choices, digits } from "./review-choices.js";
import { curve } from "./review-curve.js";
import * as review from "./review-state.js";
import * as table from "./review-table.js";

const { state, words, label, shown, pageStart, PAGE, TAG } = review;
const CONTEXT_WORDS = 12;
const drawn = new Map();

export function withData(node, data) {
  Object.assign(node.dataset, data);
  return node;
}

// Whether these facts differ from the last that were given under this name.
function isNew(name, facts) {
  const earlier = drawn.get(name);
  return drawn.set(name, JSON.stringify(facts)).get(name) !== earlier;
}

// Nodes that are replaced between a press and a release lose the click, so only what has changed is drawn.
export function fill(id, facts, build) {
  if (isNew(id, facts)) byId(id).replaceChildren(...build());
}

const write = (id, text) => fill(id, text, () => [text]);

// Unlike scrollIntoView, this leaves the page itself where it is.
function revealIn(box, node) {
  if (!node) return;
  const [outer, inner] = [box, node].map((each) => each.getBoundingClientRect());
  box.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

function choiceOption({ tag, name = tag, probability, isNew, isOn }, index, typed, highlighted) {
  const option = element(
    "span",
    { className: isOn ? "choice on" : "choice", id: `choice-${index}`, role: "option", ariaSelected: index === highlighted && Boolean(typed) },
    !typed && digits()[index] && element("kbd", {}, digits()[index]),
    isNew && "Add",
    element("bdi", {}, name),
    isNew && element("kbd", {}, "Shift Enter"),
    probability !== undefined && element("small", {}, percent(probability)),
  );
  return withData(option, { tag, isNew: isNew ? "yes" : "" });
}

export function drawChoices(typed, highlighted) {
  const all = choices(typed);
  fill("choices", [all, typed, highlighted], () => all.map((choice, index) => choiceOption(choice, index, typed, highlighted)));
  byId("tag").setAttribute("aria-activedescendant", typed ? `choice-${highlighted}` : "");
  if (isNew("highlight", [typed, highlighted])) revealIn(byId("choices"), byId(`choice-${highlighted}`));
}

function value(word, layer) {
  const { human, machine, confidence } = label(word, layer);
  const source = human ? "human" : review.needsLook(word, layer) ? "machine doubtful" : "machine";
  const title = machine ? `The model says ${machine}${confidence ? `, ${percent(confidence)}` : ""}` : "";
  let [text, shape] = [shown(word, layer) ?? "?", ""];
  if (review.kind(layer) === "spans" && /^.-/.test(text)) [text, shape] = review.continuesSpan(word, layer) ? ["…", "span inside"] : [text.slice(2), "span"];
  const parts = review.kind(layer) === "features" ? text.split("|").map((feature) => element("span", {}, feature)) : text;
  const active = layer === state.layer ? "active" : "";
  return withData(element("bdi", { className: `tag ${source} ${shape} ${active} ${review.kind(layer)}`, title }, parts), { layer });
}

function wordOption(word, index, layers) {
  const isMatch = state.current.matches.some(({ start, end }) => start <= index && index < end);
  const ariaSelected = index >= state.cursor && index < state.cursor + review.width();
  const number = layers.some((layer) => review.kind(layer) === "heads") && element("small", { className: "quiet" }, index + 1);
  const values = layers.map((layer) => value(word, layer));
  return withData(element("div", { className: isMatch ? "word match" : "word", role: "option", ariaSelected }, number, wordForm(word), values), { index });
}

function drawSentence() {
  const dir = (byId("words").dir = byId("before").dir = byId("after").dir = direction(words()));
  const layers = review.shownLayers();
  write("before", state.current.before);
  write("after", state.current.after);
  fill("words", [state.current, state.cursor, review.width(), state.layer, layers], () =>
    inRuns(words(), words().map((word, index) => wordOption(word, index, layers)), dir),
  );
  const word = words()[state.cursor];
  byId("tag").ariaLabel = `${capitalised(state.layer)} of ${word.text}, now ${shown(word) ?? "none"}`;
}

function line(occurrence, index) {
  const { sentence, start, end, suggestion } = occurrence;
  const spelled = (from, to) => {
    const chosen = sentence.words.slice(Math.max(from, 0), to);
    return chosen.length ? [...sentence.text].slice(chosen[0].start, chosen.at(-1).end).join("") : "";
  };
  const [first, width] = table.target(occurrence);
  const matched = sentence.words.slice(start, end);
  const nodes = matched.map((word, at) => {
    const className = start + at >= first && start + at < first + width && matched.length > 1 ? "hit target" : "hit";
    return withData(element("span", { className }, wordForm(word), value(word, state.layer)), { word: at });
  });
  const dir = direction(sentence.words);
  const row = element(
    "li",
    { className: "line", dir, ariaCurrent: index === state.table.row % PAGE ? "true" : null },
    element("input", { type: "checkbox", checked: state.table.chosen.has(table.key(occurrence)), tabIndex: -1, ariaLabel: "Chosen" }),
    element("span", { className: "before" }, element("span", {}, spelled(start - CONTEXT_WORDS, start))),
    element("span", { className: "hits" }, inRuns(matched, nodes, dir), suggestion && element("bdi", { className: "suggestion" }, `${suggestion}?`)),
    element("span", { className: "after" }, spelled(end, end + CONTEXT_WORDS)),
  );
  return withData(row, { index });
}

function drawPager(id, place, total, noun) {
  const pages = Math.max(1, Math.ceil(total / PAGE));
  const [previous, number, next] = byId(id).querySelectorAll("button, input");
  const page = pageStart(place) / PAGE + 1;
  if (isNew(`${id} page`, page)) number.value = page;
  [previous.disabled, number.max, next.disabled] = [page === 1, pages, page === pages];
  byId(id).querySelector("span").textContent = `of ${pages.toLocaleString("en")} · ${count(total, noun)}`;
}

function drawTable() {
  const { pattern, lines, chosen, row, word, total } = state.table;
  const isWaiting = !pattern && state.project.training.state === "running";
  write("table-title", pattern ? `Occurrences of ${pattern}` : "Suspect tags of yours");
  write("choose-all", chosen.size === lines.length && chosen.size ? "Choose none" : "Choose all on this page");
  byId("audit").hidden = Boolean(pattern);
  byId("audit").disabled = isWaiting;
  fill("lines", [lines, [...chosen], row, word, state.layer, isWaiting], () =>
    lines.length ? lines.map(line) : [element("li", { className: "quiet" }, isWaiting ? "Looking…" : "Nothing was found.")],
  );
  drawPager("table-pager", row, total, pattern ? "occurrence" : "suspect");
  byId("tag").ariaLabel = `${capitalised(state.layer)} of ${chosen.size ? count(chosen.size, "chosen line") : "this line"}`;
}

function layerControl(layer) {
  const name = review.layerName(layer);
  const isFixed = layer === TAG || layer === state.layer;
  const box = element("input", { type: "checkbox", checked: !state.hidden.has(layer), disabled: isFixed, ariaLabel: `Show ${name}` });
  return withData(element("span", { className: "layer" }, box, element("button", { ariaPressed: layer === state.layer }, name)), { layer });
}

function queueItem({ id, finished, text, words }) {
  const ariaCurrent = id === state.current?.sentence.id ? "true" : null;
  return withData(element("li", { className: finished ? "checked" : "", ariaCurrent, dir: direction(words) }, text), { id });
}

function drawList() {
  const facts = state.queue.map(({ id, finished, text }) => [id, finished, text]);
  fill("queue", [facts, state.current?.sentence.id], () => state.queue.map(queueItem));
  drawPager("pager", state.place, state.total, "sentence");
  byId("found").hidden = state.view !== "found";
  byId("view").value = state.view;
  byId("any-case").checked = state.anyCase;
  if (isNew("pattern", state.pattern)) byId("pattern").value = state.pattern;
  byId("only").hidden = state.text === null;
  write("only-name", state.texts.find(({ id }) => id === state.text)?.name ?? "");
}

function drawProject({ progress, model, models, layers, training, undo, redo }) {
  write("model", model ? `Model: ${model}` : "No model yet");
  write("counts", `${progress.checked_sentences.toLocaleString("en")} of ${count(progress.sentences, "sentence")} checked`);
  write("training", capitalised(training.message));
  fill("curve", models, () => curve(models));
  const names = review.allLayers();
  fill("layers", [layers, state.layer, [...state.hidden]], () => (names.length > 1 ? names.map(layerControl) : []));
  byId("progress").value = progress.checked_words / (progress.words || 1);
  byId("training").className = training.state === "failed" ? "error" : "quiet";
  byId("tag").placeholder = `Type a ${{ features: "feature", spans: "label" }[review.kind()] ?? state.layer}`;
  document.querySelector("[data-command=undo]").title = undo ? `Undo ${undo}` : "";
  document.querySelector("[data-command=redo]").title = redo ? `Redo ${redo}` : "";
}

// With `follow`, what the user has just moved to is brought into view.
export function draw(follow) {
  drawProject(state.project);
  drawList();
  const mode = state.table ? "table" : state.current ? "sentence" : "empty";
  for (const node of document.querySelectorAll("[data-in]")) {
    const [wanted, kind] = node.dataset.in.split(" ");
    node.hidden = wanted !== mode || (Boolean(kind) && kind !== review.kind());
  }
  byId("editor").hidden = mode === "empty";
  if (mode === "table") drawTable();
  if (mode === "sentence") drawSentence();
  const hasMoved = isNew("place", [state.current?.sentence.id, pageStart(state.place), state.project.model_digest]);
  if (hasMoved) revealIn(byId("queue"), byId("queue").querySelector("[aria-current]") ?? byId("queue").firstChild);
  if (!follow || mode === "empty") return;
  byId("editor").scrollIntoView({ block: "nearest" });
  const selected = [...document.querySelectorAll(mode === "table" ? ".line[aria-current]" : ".word[aria-selected=true]")];
  for (const node of [selected[0], selected.at(-1), selected.at(-1)?.querySelector(".active")]) node?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
