// What the Review page knows, and the commands that change it. The server holds the truth.

import { api, isDoubtful, say } from "./common.js";
import { author } from "./review-author.js";

const PAGE = 50;

export const state = { project: null, view: "doubtful", place: 0, offset: 0, queue: [], current: null, cursor: 0 };

export const words = () => state.current?.sentence.words ?? [];
export const shownTag = (word) => word.human ?? word.machine;
export const needsLook = (word) => !word.human && (!word.machine || isDoubtful(word.confidence));

const clamp = (value, size) => Math.max(0, Math.min(value, size - 1));

function show(current) {
  const isAnother = current?.sentence.id !== state.current?.sentence.id;
  state.current = current;
  state.cursor = clamp(isAnother ? words().findIndex(needsLook) : state.cursor, words().length);
  history.replaceState(null, "", current ? `#${current.sentence.id}` : location.pathname);
}

export async function loadQueue() {
  state.project = await api(`project?author=${author}`);
  const { sentences, checked_sentences: checked } = state.project.progress;
  state.place = clamp(state.place, { doubtful: sentences - checked, checked, all: sentences }[state.view]);
  state.offset = state.place - (state.place % PAGE);
  state.queue = await api(`sentences?view=${state.view}&offset=${state.offset}&limit=${PAGE}`);
}

const placeInQueue = () => state.queue.findIndex(({ id }) => id === state.current?.sentence.id);

export async function goTo(place) {
  state.place = place;
  await loadQueue();
  const listed = state.queue[state.place - state.offset];
  show(listed ? await api(`sentences/${listed.id}`) : null);
}

// Reads everything again, and stays on the sentence if it still exists.
export async function refresh(id = state.current?.sentence.id) {
  const gone = (error) => (error.status === 404 ? null : Promise.reject(error));
  const current = id === undefined ? null : await api(`sentences/${id}`).catch(gone);
  if (!current) return goTo(state.place);
  show(current);
  await loadQueue();
  if (placeInQueue() >= 0) state.place = state.offset + placeInQueue();
}

// A sentence that has just left the list has already made way for the next.
export const moveSentence = (step) => goTo(state.place + (step > 0 && placeInQueue() < 0 ? 0 : step));

export function moveCursor(step) {
  state.cursor = clamp(state.cursor + step, words().length);
}

export function nextDoubtful() {
  const places = words().flatMap((word, index) => (needsLook(word) ? [index] : []));
  state.cursor = places.find((index) => index > state.cursor) ?? places[0] ?? state.cursor;
}

async function edit(change) {
  if (!state.current) return;
  const { id, revision, finished } = state.current.sentence;
  try {
    await api(`sentences/${id}`, { revision, author, edit: change });
  } catch (error) {
    if (error.status === 409) await refresh();
    throw error;
  }
  await refresh();
  if (finished && !state.current.sentence.finished) say("this sentence is no longer checked: tag or confirm it to export it");
}

const editWord = (action, details) => edit({ action, index: state.cursor, ...details });

export const clearTag = () => editWord("tag", { tag: null });
export const splitWord = (parts) => editWord("split_word", { parts });
export const mergeWords = () => editWord("merge_words");
export const splitSentence = () => editWord("split_sentence");
export const mergeSentences = () => edit({ action: "merge_sentences" });

export async function setTag(tag) {
  await editWord("tag", { tag });
  moveCursor(1);
}

export async function confirm() {
  const tags = words().map(shownTag);
  if (tags.includes(null)) {
    state.cursor = tags.indexOf(null);
    throw new Error("every word needs a tag first");
  }
  if (words().some((word) => !word.human)) await edit({ action: "confirm", tags });
  await moveSentence(1);
}

async function takeStep(step, opposite, done) {
  const restored = await api(step, { author });
  await refresh(restored[0]?.id);
  say(`${done} ${state.project[opposite]}`);
}

export const undo = () => takeStep("undo", "redo", "undid");
export const redo = () => takeStep("redo", "undo", "redid");

export async function startJob(path, details = {}) {
  await api(path, details);
  await loadQueue();
}

export async function addText(blob) {
  await api(`texts?author=${author}`, blob);
  await goTo(0);
}

export async function changeTagset(change) {
  state.project = await api("tags", change);
}
