// Draws the Review page from its state.

import { byId, capitalised, count, direction, element, percent, wordForm } from "./common.js";
import { needsLook, shownTag, state, words } from "./review-state.js";

// The tags on offer for the current word: the model's likeliest first, narrowed by what has been typed.
export function choices(typed) {
  const likely = state.current?.alternatives[state.cursor] ?? [];
  const others = state.project.tags.filter((tag) => !likely.some((choice) => choice.tag === tag));
  const all = [...likely, ...others.map((tag) => ({ tag }))];
  const lower = typed.toLowerCase();
  const tests = [
    (tag) => tag === typed,
    (tag) => tag.toLowerCase() === lower,
    (tag) => tag.toLowerCase().startsWith(lower),
    (tag) => tag.toLowerCase().includes(lower),
  ];
  const found = [...new Set(tests.flatMap((test) => all.filter(({ tag }) => test(tag))))];
  return !typed || state.project.tags.includes(typed) ? found : [...found, { tag: typed, isNew: true }];
}

// The keys that pick the first choices. A digit that starts a tag is for typing that tag.
export const digits = () => [..."123456789"].filter((digit) => !state.project.tags.some((tag) => tag.startsWith(digit)));

function choiceOption({ tag, probability, isNew }, index, typed, highlighted) {
  const option = element(
    "span",
    { className: "choice", id: `choice-${index}`, role: "option", ariaSelected: index === highlighted && Boolean(typed) },
    !typed && digits()[index] && element("kbd", {}, digits()[index]),
    isNew && "Add the tag",
    element("bdi", {}, tag),
    isNew && element("kbd", {}, "Shift Enter"),
    probability !== undefined && element("small", {}, percent(probability)),
  );
  option.dataset.index = index;
  return option;
}

export function drawChoices(typed, highlighted) {
  byId("choices").replaceChildren(...choices(typed).map((choice, index) => choiceOption(choice, index, typed, highlighted)));
  byId("tag").setAttribute("aria-activedescendant", typed ? `choice-${highlighted}` : "");
  byId(`choice-${highlighted}`)?.scrollIntoView({ block: "nearest" });
}

function wordOption(word, index) {
  const kind = word.human ? "human" : needsLook(word) ? "machine doubtful" : "machine";
  const title = word.machine ? `The model says ${word.machine}, ${percent(word.confidence)}` : "";
  const tag = element("bdi", { className: `tag ${kind}` }, shownTag(word) ?? "?");
  const option = element("div", { className: "word", role: "option", ariaSelected: index === state.cursor, title }, wordForm(word), tag);
  option.dataset.index = index;
  return option;
}

function queueItem(sentence, index) {
  const className = sentence.words.every((word) => word.human) ? "checked" : "";
  const ariaCurrent = sentence.id === state.current?.sentence.id ? "true" : null;
  const item = element("li", { className, ariaCurrent, dir: direction(sentence.words) }, sentence.text);
  item.dataset.index = state.offset + index;
  return item;
}

function modelRow({ file, digest }) {
  const button = element("button", { type: "button" }, "Use");
  button.dataset.file = file;
  return element("li", {}, `${file} `, digest === state.project.model_digest ? "in use" : button);
}

function drawProject({ progress, model, models, training, training_data: trainingData }) {
  byId("models").replaceChildren(...models.map(modelRow));
  byId("model").textContent = model ? `Model: ${model}` : "No model yet";
  byId("progress").value = progress.checked_words / (progress.words || 1);
  byId("counts").textContent = `${progress.checked_sentences} of ${count(progress.sentences, "sentence")} checked`;
  byId("training").textContent = capitalised(training.message);
  byId("training").className = training.state === "failed" ? "error" : "quiet";
  byId("training-data").textContent = trainingData;
  document.querySelector("[data-dialog=retrain]").disabled = training.state === "running";
}

export function draw() {
  drawProject(state.project);
  byId("queue").replaceChildren(...state.queue.map(queueItem));
  byId("queue").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  byId("empty").hidden = Boolean(state.current);
  byId("editor").hidden = !state.current;
  if (!state.current) return;
  byId("before").textContent = state.current.before;
  byId("after").textContent = state.current.after;
  byId("words").dir = direction(words());
  byId("words").replaceChildren(...words().map(wordOption));
  const word = words()[state.cursor];
  byId("tag").ariaLabel = `Tag of ${word.text}, now ${shownTag(word) ?? "none"}`;
}
