// The commands that change the project.

import { api, count, say } from "./common.js";
import { author } from "./review-author.js";
import * as review from "./review-state.js";

const { state, words, shown, TAG } = review;

async function edit(change) {
  if (!state.current) return;
  const { id, revision, finished } = state.current.sentence;
  const seen = state.current;
  try {
    await api(`sentences/${id}`, { revision, author, edit: change });
  } catch (error) {
    if (error.status === 409) await review.refresh();
    throw error;
  }
  await review.refresh();
  if (["tag", "span"].includes(change.action) && state.current) keepGuesses(seen);
  if (finished && !state.current.sentence.finished) say("this sentence is no longer checked: tag or confirm it to export it");
}

// A model that arrives while a sentence is being read must not change what the next Enter confirms.
function keepGuesses({ sentence, alternatives }) {
  if (sentence.words.length !== words().length || review.kind() === "spans") return;
  state.current.alternatives = alternatives;
  for (const [index, word] of words().entries()) {
    for (const layer of review.shownLayers()) {
      const { machine, confidence } = review.label(sentence.words[index], layer);
      Object.assign(review.label(word, layer), { machine, confidence });
    }
  }
}

const attribute = (feature) => feature.split("=")[0];
export const features = (word) => (shown(word) ?? "_").split("|").filter((feature) => feature !== "_");

// Choosing one feature puts it in the place of its attribute's value, or takes it away if it is there.
function bundle(word, feature, mayRemove) {
  if (feature === "_" || feature.includes("|")) return feature;
  const others = features(word).filter((each) => attribute(each) !== attribute(feature));
  const all = mayRemove && features(word).includes(feature) ? others : [...others, feature];
  return all.sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1)).join("|") || "_";
}

// The edit that gives a value, or null for none of one's own, to some words of a sentence.
export function valueEdit(sentence, index, count, value, mayRemove = false) {
  const tag = value && review.kind() === "features" ? bundle(sentence.words[index], value, mayRemove) : value;
  return { action: value && review.kind() === "spans" ? "span" : "tag", layer: state.layer, index, count, tag };
}

export async function setValue(value) {
  if (!state.current) return;
  const [cursor, width] = [state.cursor, review.width()];
  await edit(valueEdit(state.current.sentence, cursor, width, value, true));
  if (value && review.kind() !== "features") review.setCursor(cursor + width);
}

const editWord = (action, details) => edit({ action, index: state.cursor, ...details });

export const splitWord = (parts) => editWord("split_word", { parts });
export const mergeWords = () => editWord("merge_words");
export const splitSentence = () => editWord("split_sentence");
export const mergeSentences = () => edit({ action: "merge_sentences" });

// Only the layers that are showing are confirmed.
export async function confirm() {
  if (!state.current) return;
  const { [TAG]: tags, ...layers } = Object.fromEntries(review.shownLayers().map((layer) => [layer, words().map((word) => shown(word, layer))]));
  if (tags.includes(null)) {
    review.setCursor(tags.indexOf(null));
    await review.setLayer(TAG);
    throw new Error("every word needs a tag first");
  }
  const isUnchecked = (layer) => words().some((word) => shown(word, layer) && !review.label(word, layer).human);
  if (review.shownLayers().some(isUnchecked)) await edit({ action: "confirm", tags, layers });
  await review.moveSentence(1);
}

async function takeStep(step, opposite, done) {
  const [id, before] = [state.current?.sentence.id, words()];
  const restored = await api(step, { author });
  if (!restored.length) await review.loadTexts();
  await review.refresh(state.table || restored.some((each) => each.id === id) ? id : restored[0]?.id);
  const human = (word) => JSON.stringify([word?.text, word && review.shownLayers().map((layer) => review.label(word, layer).human)]);
  const changed = words().findIndex((word, index) => human(word) !== human(before[index]));
  if (state.current?.sentence.id === id && changed >= 0) review.setCursor(changed);
  say(`${done} ${state.project[opposite]}`);
}

export const undo = () => takeStep("undo", "redo", "undid");
export const redo = () => takeStep("redo", "undo", "redid");

export async function addText(blob, options) {
  say("adding…");
  const { id } = await api(`files?${review.query({ author, ...options })}`, blob);
  await Promise.all([review.loadTexts(), review.loadProject()]);
  await review.loadValues();
  await review.list({ text: null, view: state.view === "found" ? "doubtful" : state.view });
  if (!state.current) await review.list({ view: "all" });
  const { name, sentences, checked_sentences: checked } = state.texts.find((text) => text.id === id);
  say(`added “${name}”: ${count(sentences, "sentence")}${checked ? `, ${checked.toLocaleString("en")} of them checked` : ""}`);
}

export async function changeText(id, change) {
  await api(`texts/${id}`, { author, ...change });
  await review.loadTexts();
  await review.refresh();
}

// For changes of the tagset and of the model, and the jobs that run in the background.
export async function post(path, details = {}) {
  await api(path, details);
  await review.loadProject();
}
