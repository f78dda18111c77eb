// The concordance: a pattern's occurrences, or the suspect tags, one to a line. Chosen lines are tagged at once.

import { api, count, say } from "./common.js";
import { author } from "./review-author.js";
import { post, valueEdit } from "./review-edits.js";
import * as review from "./review-state.js";

const { state, clamp, pageStart, PAGE } = review;

export const key = ({ sentence, start }) => `${sentence.id}:${start}`;
export const currentLine = () => state.table.lines[state.table.row % PAGE];

// A span takes the whole match; any other value goes to one word of it.
export const target = ({ start, end }) =>
  review.kind() === "spans" ? [start, end - start] : [start + clamp(state.table.word, end - start), 1];

// With no pattern, the lines are the suspects.
export async function load(table = state.table) {
  const page = { text: state.text, offset: pageStart(table.row), limit: PAGE };
  const search = { pattern: table.pattern, ignore_case: state.anyCase };
  const { total, occurrences } = await api(table.pattern ? `occurrences?${review.query({ ...page, ...search })}` : `suspects?${review.query(page)}`);
  const chosen = new Set(occurrences.map(key).filter((each) => table.chosen?.has(each)));
  state.table = { word: 0, ...table, total, lines: occurrences, chosen, row: clamp(table.row, total) };
  if (pageStart(state.table.row) !== page.offset) await load();
}

export const open = (pattern, row = 0) => load({ pattern, row });

export function openForSelection() {
  const selected = review.words().slice(state.cursor, state.cursor + review.width());
  if (selected.length) return open(selected.map(({ text }) => text.replace(/[^\p{L}\p{M}\p{N}\P{ASCII}]|\s/gu, "\\$&")).join(" "));
}

export const audit = () => post("audit");

export async function openSuspects() {
  if (!state.project.has_suspects) await audit();
  await review.setLayer(state.project.guessed_layers[0] ?? review.TAG);
  await open("");
}

export async function close() {
  state.table = null;
  await review.refresh();
}

export async function openLine() {
  const line = currentLine();
  if (!line) return;
  const [index] = target(line);
  state.table = null;
  await review.open(line.sentence.id);
  review.setCursor(index);
}

export async function goTo(row) {
  const { table } = state;
  if (pageStart(clamp(row, table.total)) !== pageStart(table.row)) await load({ ...table, row: clamp(row, table.total) });
  else table.row = clamp(row, table.total);
}

export const move = (step) => goTo(state.table.row + step);
export const turnPage = (step) => goTo(pageStart(state.table.row) + step * PAGE);

export function moveWord(step) {
  const { start = 0, end = 1 } = currentLine() ?? {};
  state.table.word = clamp(state.table.word + step, end - start);
}

export function toggle(line = currentLine()) {
  if (line && !state.table.chosen.delete(key(line))) state.table.chosen.add(key(line));
}

// It stops at the end of the page, as turning the page would drop what is chosen.
export function toggleAndMove() {
  toggle();
  if ((state.table.row + 1) % PAGE) return move(1);
}

export function toggleAll() {
  const { chosen, lines } = state.table;
  state.table.chosen = new Set(chosen.size === lines.length ? [] : lines.map(key));
}

export async function setValue(value) {
  const { chosen, lines } = state.table;
  const edits = lines
    .filter((line) => (chosen.size ? chosen.has(key(line)) : line === currentLine()))
    .map((line) => ({ id: line.sentence.id, revision: line.sentence.revision, edit: valueEdit(line.sentence, ...target(line), value) }));
  if (!edits.length) return;
  try {
    await api("edits", { author, edits });
    chosen.clear();
    say(`${value ? `gave ${value} to` : "cleared"} ${count(edits.length, "occurrence")}`);
  } finally {
    await Promise.all([load(), review.refresh()]);
  }
}
