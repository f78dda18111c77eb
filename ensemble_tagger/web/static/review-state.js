// What the Review page knows, and how it moves about in it. The server holds the truth.

import { api, isDoubtful, request } from "./common.js";
import { author } from "./review-author.js";

export const PAGE = 50;
export const TAG = "tag";

export const state = {
  project: null,
  texts: [],
  // The list: which sentences, and the page of them that holds `place`.
  view: "doubtful",
  pattern: "",
  anyCase: false,
  text: null,
  place: 0,
  total: 0,
  queue: [],
  isReordered: false, // by a new model, since the current sentence came up
  // The sentence: `width` words are selected from `cursor` on, or null for the word or span there.
  current: null,
  cursor: 0,
  width: null,
  layer: TAG,
  values: [],
  hidden: new Set(["misc", "deps"]),
  // The concordance, while it is open.
  table: null,
};

export const clamp = (value, size) => Math.max(0, Math.min(value, size - 1));
export const pageStart = (place) => place - (place % PAGE);
export const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null));

export const words = () => state.current?.sentence.words ?? [];
export const kind = (layer = state.layer) => state.project.layers.kinds[layer];
export const layerName = (layer) => (layer === TAG ? state.project.layers.main : layer);
export const label = (word, layer = state.layer) => (layer === TAG ? word : (word.layers[layer] ?? {}));
export const shown = (word, layer) => label(word, layer).human ?? label(word, layer).machine ?? null;
export const continuesSpan = (word, layer) => /^[IE]-/.test(shown(word, layer));

export function needsLook(word, layer = state.layer) {
  const { human, machine, confidence } = label(word, layer);
  return !human && (!machine || isDoubtful(confidence ?? (layer === TAG ? 0 : 1)));
}

// Features come last, as they take several lines.
export const allLayers = () => Object.keys(state.project.layers.kinds).sort((a, b) => (kind(a) === "features") - (kind(b) === "features"));

// A layer that neither the model nor this sentence has would be a row of question marks.
export const shownLayers = () =>
  allLayers().filter((layer) => {
    const isFilled = state.project.guessed_layers.includes(layer) || words().some((word) => shown(word, layer));
    return layer === TAG || layer === state.layer || (isFilled && !state.hidden.has(layer));
  });

export function width() {
  let end = state.cursor + 1;
  while (kind() === "spans" && end < words().length && continuesSpan(words()[end])) end++;
  return Math.min(state.width ?? end - state.cursor, words().length - state.cursor);
}

export function setCursor(index) {
  state.cursor = clamp(index, words().length);
  state.width = null;
}

export const widen = (step) => (state.width = Math.max(1, width() + step));

export function nextDoubtful() {
  const places = words().flatMap((word, index) => (needsLook(word) ? [index] : []));
  setCursor(places.find((index) => index > state.cursor) ?? places[0] ?? state.cursor);
}

export async function loadValues() {
  state.values = state.layer === TAG && kind() === "tags" ? [] : await api(`choices?${query({ layer: state.layer })}`);
}

export async function setLayer(layer) {
  Object.assign(state, { layer, width: null });
  state.hidden.delete(layer);
  await loadValues();
}

export function moveLayer(step) {
  const layers = state.table ? allLayers() : shownLayers();
  return setLayer(layers[clamp(layers.indexOf(state.layer) + step, layers.length)]);
}

export async function loadProject() {
  const earlier = state.project;
  state.project = await api(`project?author=${author}`);
  if (!earlier?.progress.sentences || earlier.model_digest === state.project.model_digest) return;
  if (state.view === "doubtful") Object.assign(state, { place: 0, isReordered: true });
  await loadValues();
}

export async function loadTexts() {
  state.texts = await api("texts");
  if (!state.texts.some(({ id, removed }) => id === state.text && !removed)) state.text = null;
}

export const search = () => ({ pattern: state.pattern, ignore_case: state.anyCase });

export async function loadQueue() {
  const which = state.view === "found" ? search() : { view: state.view };
  const response = await request(`sentences?${query({ ...which, text: state.text, offset: pageStart(state.place), limit: PAGE })}`);
  state.queue = await response.json();
  state.total = Number(response.headers.get("X-Total-Count"));
  const offset = pageStart(state.place);
  state.place = clamp(state.place, state.total);
  if (pageStart(state.place) !== offset) await loadQueue();
}

const placeInQueue = () => state.queue.findIndex(({ id }) => id === state.current?.sentence.id);

async function load(id) {
  const current = await api(`sentences/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!current) return null;
  const found = state.view === "found" && (await api(`occurrences?${query({ ...search(), sentence: id })}`));
  return { ...current, matches: found ? found.occurrences : [] };
}

function show(current) {
  const isAnother = current?.sentence.id !== state.current?.sentence.id;
  state.current = current;
  setCursor(isAnother ? (current?.matches[0]?.start ?? words().findIndex((word) => needsLook(word))) : state.cursor);
}

export async function goTo(place) {
  Object.assign(state, { place: Math.max(place, 0), isReordered: false });
  await loadQueue();
  const listed = state.queue[state.place % PAGE];
  show(listed ? await load(listed.id) : null);
}

// Reads everything again, and stays on the sentence if it still exists.
export async function refresh(id = state.current?.sentence.id) {
  const [current] = await Promise.all([id === undefined ? null : load(id), loadProject().then(loadQueue)]);
  if (!current) return goTo(state.place);
  show(current);
  if (placeInQueue() >= 0 && !state.isReordered) state.place = pageStart(state.place) + placeInQueue();
}

export async function open(id) {
  state.isReordered = false;
  await refresh(id);
}

export function moveSentence(step) {
  if (state.isReordered) return goTo(placeInQueue() === 0 ? step : 0);
  // A sentence that has just left the list has already made way for the next.
  return goTo(state.place + (step > 0 && placeInQueue() < 0 ? 0 : step));
}

export const turnPage = (step) => goTo(pageStart(state.place) + step * PAGE);

// A list that cannot be had, as for a faulty pattern, leaves the page as it was.
export async function list(changes) {
  const earlier = { ...state };
  Object.assign(state, { table: null, current: null }, changes);
  if (state.view !== "found") state.pattern = "";
  try {
    await goTo(0);
  } catch (error) {
    Object.assign(state, earlier);
    throw error;
  }
}
