// The Review page's keys, buttons and dialogs.

import { arrowStep, byId } from "./common.js";
import { afterEachCommand, onClick, run } from "./review-commands.js";
import { openDialog } from "./review-dialogs.js";
import { input, isTextBox, ownsKey, returnFocus, takeFocus, type, typed } from "./review-input.js";
import * as review from "./review-state.js";
import { choices, digits, draw, drawChoices } from "./review-view.js";

const { state } = review;
let highlighted = 0;
let poll;

// The sentence is left as it was seen: an edit aimed at it must fail if another window has changed it.
const refresh = () => run(review.loadQueue, { quietly: true });

afterEachCommand(() => {
  if (!state.project) return;
  draw();
  drawChoices(typed(), highlighted);
  clearTimeout(poll);
  if (state.project.training.state === "running") poll = setTimeout(refresh, 1000);
});

function confirm() {
  const [text, seen] = [typed(), state.current?.sentence.id];
  run(() => {
    if (text) throw new Error(`“${text}” is still being typed: Enter gives it to the word, and Esc drops it`);
    if (state.current?.sentence.id === seen) return review.confirm();
  });
}

// `pick` takes one of the choices as they stand when the command's turn comes.
function choose(pick, mayAdd) {
  const text = typed();
  type("");
  run(async () => {
    const choice = pick(choices(text));
    if (!choice) return;
    if (choice.isNew && !mayAdd) {
      if (!input.value) type(text), input.select(); // or the next Enter would confirm the sentence without it
      throw new Error(`there is no tag ${text}; Shift+Enter adds a new one`);
    }
    if (choice.isNew) await review.changeTagset({ add: [choice.tag] });
    await review.setTag(choice.tag);
  });
}

const commands = { ...review, splitWord: () => openDialog("split-word") };
const withAlt = { KeyS: "splitWord", KeyM: "mergeWords", KeyN: "splitSentence", KeyJ: "mergeSentences" };

const SKIP = () => {};

// Each of these three gives what a key does, or nothing if the key is the browser's to handle.
// A held key may move, but changes the project only once.
function shortcut({ altKey, ctrlKey, metaKey, shiftKey, code, key, repeat }) {
  const letter = /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code; // any keyboard layout
  const step = (ctrlKey || metaKey) && !altKey && !input.value && { KeyZ: shiftKey ? "redo" : "undo", KeyY: "redo" }[letter];
  const command = commands[step || (altKey && !ctrlKey && state.current && withAlt[code])];
  return command && (repeat ? SKIP : () => run(command));
}

function keyWhileTyping({ key, shiftKey }) {
  const index = highlighted;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "Escape") return () => type("");
  if (key === "Enter" && shiftKey) return () => choose((all) => all.find(({ isNew }) => isNew) ?? all[0], true);
  if (key === "Enter" || key === " ") return () => choose((all) => all[index], index > 0);
  if (step) return () => drawChoices(typed(), (highlighted = Math.max(0, Math.min(index + step, choices(typed()).length - 1))));
}

function keyAtRest({ key, repeat }) {
  const choice = digits().indexOf(key);
  if (choice >= 0) return repeat ? SKIP : () => choose((all) => all[choice]);
  if (key === "Enter") return repeat ? SKIP : confirm;
  const sideways = () => review.moveCursor(arrowStep(key, byId("words").dir));
  const command = {
    ArrowLeft: sideways,
    ArrowRight: sideways,
    Home: () => review.moveCursor(-Infinity),
    End: () => review.moveCursor(Infinity),
    ArrowUp: () => review.moveSentence(-1),
    ArrowDown: () => review.moveSentence(1),
    " ": review.nextDoubtful,
    Delete: repeat ? SKIP : review.clearTag,
  }[key];
  return command && (() => run(command));
}

document.onkeydown = (event) => {
  if (event.isComposing || !state.project || document.querySelector("dialog[open]") || isTextBox(event.target)) return;
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
  if (isPlain && !ownsKey(event)) return;
  const action = isPlain ? (input.value ? keyWhileTyping : keyAtRest)(event) : shortcut(event);
  if (action) {
    event.preventDefault();
    action();
  } else if (isPlain && event.key.length === 1 && !(event.target === input && input.value)) takeFocus();
};

input.oninput = () => drawChoices(typed(), (highlighted = 0));

function onItemClick(id, handle) {
  onClick(byId(id), ({ target }) => {
    const item = target.closest("[data-index]");
    if (item) handle(Number(item.dataset.index));
    returnFocus();
  });
}

onItemClick("words", (index) => run(() => review.moveCursor(index - state.cursor)));
onItemClick("queue", (index) => run(() => review.goTo(index)));
onItemClick("choices", (index) => choose((all) => all[index], true));

byId("view").onchange = ({ target }) =>
  run(() => {
    state.view = target.value;
    return review.goTo(0);
  });

for (const button of document.querySelectorAll("[data-command], [data-dialog]")) {
  onClick(button, () => {
    const { command, dialog } = button.dataset;
    returnFocus();
    if (command === "confirm") confirm();
    else run(command ? commands[command] : () => openDialog(dialog));
  });
}

window.onfocus = refresh; // another tab may have changed the project
state.view = byId("view").value;
run(() => review.refresh(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : undefined));
