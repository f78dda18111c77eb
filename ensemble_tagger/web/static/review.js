// The Review page's keys and buttons.

import { arrowStep, byId } from "./common.js";
import { remember, restore } from "./review-address.js";
import { choices, digits } from "./review-choices.js";
import { afterEachCommand, onClick, run } from "./review-commands.js";
import { openDialog } from "./review-dialogs.js";
import * as edits from "./review-edits.js";
import { input, isTextBox, ownsKey, returnFocus, takeFocus, type, typed } from "./review-input.js";
import * as review from "./review-state.js";
import * as table from "./review-table.js";
import { draw, drawChoices } from "./review-view.js";

const { state } = review;
const SKIP = () => {};
let highlighted = 0;
let poll;

// The sentence and the lines are left as they were seen: an edit aimed at them must fail if they have changed.
function catchUp() {
  const command = async () => {
    const wasRunning = state.project?.training.state === "running";
    await review.loadProject();
    if (state.project.training.state === "running") return;
    await review.loadQueue();
    if (wasRunning && state.table && !state.table.pattern) await table.load();
    if (wasRunning && review.words().every((word) => !word.machine)) await review.refresh();
  };
  run(command, { quietly: true });
}

afterEachCommand(({ quietly }) => {
  if (!state.project) return;
  draw(!quietly);
  drawChoices(typed(), highlighted);
  clearTimeout(poll);
  if (state.project.training.state === "running") poll = setTimeout(catchUp, 1000);
  remember();
});

const setValue = (value) => (state.table ? table : edits).setValue(value);

// `pick` takes one of the choices as they stand when the command's turn comes.
function choose(pick, mayAdd) {
  const text = typed();
  type("");
  run(async () => {
    const choice = pick(choices(text));
    if (text && (!choice || (choice.isNew && !mayAdd))) {
      if (!input.value) type(text), input.select(); // or the next Enter would confirm the sentence without it
      throw new Error(`there is no ${state.layer} ${text}${choice ? "; Shift+Enter adds a new one" : ""}`);
    }
    if (!choice) return;
    if (choice.isNew && state.layer === review.TAG && review.kind() === "tags") await edits.post("tags", { add: [choice.tag] });
    await setValue(choice.tag);
    if (choice.isNew) await review.loadValues();
  });
}

function confirm() {
  const [text, seen] = [typed(), !state.table && state.current?.sentence.id];
  run(() => {
    if (text) throw new Error(`“${text}” is still being typed: Enter gives it to the word, and Esc drops it`);
    if (state.table) return table.openLine();
    if (state.current?.sentence.id === seen) return edits.confirm();
  });
}

const withTable = (step) => () => step().then(() => state.table && table.load());

const commands = {
  clear: () => setValue(null),
  splitWord: () => openDialog("split-word"),
  mergeWords: edits.mergeWords,
  splitSentence: edits.splitSentence,
  mergeSentences: edits.mergeSentences,
  occurrences: table.openForSelection,
  longer: () => review.widen(1),
  shorter: () => review.widen(-1),
  undo: withTable(edits.undo),
  redo: withTable(edits.redo),
  concordance: () => (byId("pattern").value.trim() ? table.open(byId("pattern").value.trim()) : table.openForSelection()),
  suspects: table.openSuspects,
  audit: table.audit,
  chooseAll: table.toggleAll,
  openLine: table.openLine,
  closeTable: table.close,
  allTexts: () => review.list({ text: null }),
};
const withAlt = { KeyS: "splitWord", KeyM: "mergeWords", KeyN: "splitSentence", KeyJ: "mergeSentences", KeyC: "occurrences" };

// Each of these three gives what a key does, or nothing if the key is the browser's to handle.
// A held key may move, but changes the project only once.
function shortcut({ altKey, ctrlKey, metaKey, shiftKey, code, key, repeat }) {
  const letter = /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code; // any keyboard layout
  const withControl = { KeyZ: shiftKey ? "redo" : "undo", KeyY: "redo", KeyA: state.table && "chooseAll" };
  if (altKey && !ctrlKey && code === "KeyK") return () => byId("pattern").select();
  const isControl = (ctrlKey || metaKey) && !altKey && !input.value;
  const isAlt = altKey && !ctrlKey && state.current && !state.table;
  const command = commands[(isControl && withControl[letter]) || (isAlt && withAlt[code])];
  return command && (repeat ? SKIP : () => run(command));
}

function keyWhileTyping({ key, shiftKey }) {
  const index = highlighted;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "Escape") return () => type("");
  if (key === "Enter" && shiftKey) return () => choose((all) => all.find(({ isNew }) => isNew) ?? all[0], true);
  if (key === "Enter" || (key === " " && review.kind() !== "text")) return () => choose((all) => all[index], index > 0);
  if (step) return () => drawChoices(typed(), (highlighted = review.clamp(index + step, choices(typed()).length)));
}

function sentenceKeys(key, shiftKey) {
  const step = arrowStep(key, byId("words").dir);
  if (step) return () => (shiftKey ? review.widen(step) : review.setCursor(state.cursor + step));
  return {
    Home: () => review.setCursor(0),
    End: () => review.setCursor(Infinity),
    ArrowUp: () => review.moveSentence(-1),
    ArrowDown: () => review.moveSentence(1),
    PageUp: () => review.turnPage(-1),
    PageDown: () => review.turnPage(1),
    " ": review.nextDoubtful,
    F2: () => state.current && (type(review.shown(review.words()[state.cursor]) ?? ""), takeFocus()),
  }[key];
}

function tableKeys(key) {
  const step = arrowStep(key, document.querySelector(".line[aria-current]")?.dir);
  if (step) return () => table.moveWord(step);
  return {
    Home: () => table.goTo(0),
    End: () => table.goTo(Infinity),
    ArrowUp: () => table.move(-1),
    ArrowDown: () => table.move(1),
    PageUp: () => table.turnPage(-1),
    PageDown: () => table.turnPage(1),
    " ": table.toggleAndMove,
    Escape: table.close,
  }[key];
}

function keyAtRest({ key, shiftKey, repeat }) {
  const choice = digits().indexOf(key);
  const vertical = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (choice >= 0) return repeat ? SKIP : () => choose((all) => all[choice]);
  if (key === "Enter") return repeat ? SKIP : confirm;
  if (key === "Delete") return repeat ? SKIP : () => run(commands.clear);
  if (vertical && shiftKey) return () => run(() => review.moveLayer(vertical));
  // An earlier key may yet open or close the concordance.
  if (sentenceKeys(key) || tableKeys(key)) return () => run(() => (state.table ? tableKeys : sentenceKeys)(key, shiftKey)?.());
}

document.onkeydown = (event) => {
  if (event.isComposing || !state.project || document.querySelector("dialog[open]")) return;
  if (isTextBox(event.target)) return void (event.key === "Escape" && takeFocus());
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
  if (isPlain && !ownsKey(event)) return;
  const action = isPlain ? (input.value ? keyWhileTyping : keyAtRest)(event) : shortcut(event);
  if (action) {
    event.preventDefault();
    action();
  } else if (isPlain && event.key.length === 1 && !(event.target === input && input.value)) takeFocus();
};

input.oninput = () => state.project && drawChoices(typed(), (highlighted = 0));

function onItemClick(id, selector, handle) {
  onClick(byId(id), (event) => {
    const item = event.target.closest(selector);
    if (item) handle(item.dataset, event);
    returnFocus();
  });
}

onItemClick("words", ".word", ({ index }, { target, shiftKey }) =>
  run(async () => {
    const layer = target.closest("[data-layer]")?.dataset.layer;
    if (layer && layer !== state.layer) await review.setLayer(layer);
    const [first, last] = [shiftKey ? state.cursor : Number(index), Number(index)].sort((a, b) => a - b);
    review.setCursor(first);
    if (shiftKey) state.width = last - first + 1;
  }),
);

onItemClick("lines", ".line", ({ index }, { target }) =>
  run(() => {
    const word = target.closest("[data-word]")?.dataset.word;
    state.table.row = review.pageStart(state.table.row) + Number(index);
    if (word === undefined || Number(word) === state.table.word) table.toggle();
    else state.table.word = Number(word);
  }),
);

onItemClick("layers", ".layer", ({ layer }, { target }) =>
  run(() => (target.type === "checkbox" ? state.hidden.delete(layer) || state.hidden.add(layer) : review.setLayer(layer))),
);

onItemClick("queue", "li", ({ id }) => run(() => ((state.table = null), review.open(Number(id)))));
onItemClick("choices", ".choice", ({ tag, isNew }) => choose(() => ({ tag, isNew }), true));

byId("view").onchange = ({ target: { value: view } }) => run(() => review.list({ view }));

function search(event) {
  event.preventDefault();
  const [pattern, anyCase] = [byId("pattern").value.trim(), byId("any-case").checked];
  const view = pattern ? "found" : state.view === "found" ? "all" : state.view;
  if (pattern || event.type === "submit") run(() => review.list({ pattern, anyCase, view }));
  else run(() => (state.anyCase = anyCase), { quietly: true });
  returnFocus();
}

byId("search").onsubmit = byId("any-case").onchange = search;

for (const [id, pages] of [["pager", review], ["table-pager", table]]) {
  const [previous, number, next] = byId(id).querySelectorAll("button, input");
  const options = { quietly: pages === review }; // on a phone, the page must not scroll away from the list
  previous.onclick = () => run(() => pages.turnPage(-1), options);
  next.onclick = () => run(() => pages.turnPage(1), options);
  number.onchange = () => {
    const place = (Math.min(Math.trunc(number.value) || 1, number.max) - 1) * review.PAGE;
    run(() => pages.goTo(place), options);
    returnFocus();
  };
}

for (const button of document.querySelectorAll("[data-command], [data-dialog]")) {
  onClick(button, () => {
    const { command, dialog } = button.dataset;
    returnFocus();
    if (command === "confirm") confirm();
    else run(command ? commands[command] : () => openDialog(dialog));
  });
}

window.onfocus = catchUp; // another tab may have changed the project
window.onpopstate = () => run(restore);
run(restore);
run(() => document.activeElement === document.body && returnFocus(), { quietly: true });
