// The view and the place in it live in the page's address, so that they outlast a reload and Back.

import * as review from "./review-state.js";
import * as table from "./review-table.js";

const { state } = review;
const VIEWS = ["doubtful", "all", "checked"];

// Each of these makes a step that Back returns from.
const scene = () => ({ view: state.view, pattern: state.pattern || null, text: state.text, table: state.table?.pattern ?? null });
let lastScene;

export function remember() {
  const layer = state.layer === review.TAG ? null : state.layer;
  const place = { place: state.place, sentence: state.current?.sentence.id ?? null, layer, anyCase: state.anyCase || null };
  const row = state.table && review.pageStart(state.table.row);
  const address = `#${review.query({ ...scene(), ...place, row })}`;
  const isNewScene = lastScene && lastScene !== JSON.stringify(scene());
  lastScene = JSON.stringify(scene());
  // Browsers limit how often the address may change, so what a held key moves is kept apart.
  sessionStorage.place = JSON.stringify({ address, cursor: state.cursor, row: state.table?.row });
  localStorage.hiddenLayers = JSON.stringify([...state.hidden]);
  if (address !== location.hash) history[isNewScene ? "pushState" : "replaceState"](null, "", address);
}

export async function restore() {
  const saved = JSON.parse(sessionStorage.place ?? "{}");
  const address = location.hash || saved.address || "#";
  const fields = new URLSearchParams(address.slice(1));
  const number = (name) => (/^\d{1,15}$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
  const pattern = fields.get("pattern") ?? "";
  const view = pattern ? "found" : VIEWS.find((each) => each === fields.get("view"));
  Object.assign(state, { view: view ?? "doubtful", pattern, anyCase: fields.has("anyCase"), text: number("text"), table: null });
  if (localStorage.hiddenLayers) state.hidden = new Set(JSON.parse(localStorage.hiddenLayers));
  lastScene = null;
  await Promise.all([review.loadProject(), review.loadTexts()]);
  await review.setLayer(review.allLayers().find((layer) => layer === fields.get("layer")) ?? review.TAG);
  state.place = number("place") ?? 0;
  await (number("sentence") === null ? review.goTo(state.place) : review.open(number("sentence")));
  const detail = saved.address === address ? saved : {};
  review.setCursor(detail.cursor ?? state.cursor);
  if (fields.has("table")) await table.open(fields.get("table"), detail.row ?? number("row") ?? 0);
}
