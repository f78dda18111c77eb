// The Review page's keys, buttons and dialogs.

import { api, arrowStep, byId, capitalised, complain, element, request, say } from "./common.js";
import * as review from "./review-state.js";
import { choices, draw, drawChoices } from "./review-view.js";

const { state } = review;
const input = byId("tag");
const typed = () => input.value.trim();
const pieces = (text) => text.split(/\s+/).filter(Boolean);
let highlighted = 0;

// Commands run one after another, so that keys typed ahead of the server land where they were meant to.
// After a failure those already waiting are dropped: an Enter must not confirm a tag that was never stored.
let line = Promise.resolve();
let waiting = 0;
let failures = 0;
let poll;

function run(command, { quietly = false } = {}) {
  const failuresBefore = failures;
  document.body.ariaBusy = Boolean(++waiting);
  line = line.then(async () => {
    try {
      if (!quietly && failures === failuresBefore) say();
      if (failures === failuresBefore) await command();
    } catch (error) {
      failures++;
      complain(error);
    }
    document.body.ariaBusy = Boolean(--waiting);
    if (state.project) redraw();
  }).catch(complain);
}

const refresh = () => run(review.refresh, { quietly: true });

function redraw() {
  draw();
  drawChoices(typed(), highlighted);
  if (document.activeElement === document.body) input.focus();
  clearTimeout(poll);
  if (state.project.training.state === "running") poll = setTimeout(refresh, 1000);
}

function type(text) {
  input.value = text;
  input.oninput();
}

// `pick` takes one of the choices as they stand when the command's turn comes.
function choose(pick, mayAdd) {
  const text = typed();
  type("");
  run(async () => {
    const choice = pick(choices(text));
    if (!choice) return;
    if (choice.isNew && !mayAdd) throw new Error(`there is no tag ${text}; Shift+Enter adds a new one`);
    if (choice.isNew) await review.changeTagset({ add: [choice.tag] });
    await review.setTag(choice.tag);
  });
}

function openDialog(id) {
  const form = byId(id).querySelector("form");
  form.querySelector(".error").textContent = "";
  if (id === "tagset") form.tags.value = form.tags.defaultValue = state.project.tags.join(" ");
  if (id === "split-word") form.parts.value = review.words()[state.cursor].text;
  byId(id).showModal();
}

const commands = { ...review, splitWord: () => openDialog("split-word") };
const withAlt = { KeyS: "splitWord", KeyM: "mergeWords", KeyN: "splitSentence", KeyJ: "mergeSentences" };

// Each of these three gives what a key does, or nothing if the key is the browser's to handle.
function shortcut({ altKey, ctrlKey, metaKey, shiftKey, code, key }) {
  const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : code === "KeyZ"; // any keyboard layout
  if (altKey && !ctrlKey && state.current && withAlt[code]) return () => run(commands[withAlt[code]]);
  if ((ctrlKey || metaKey) && !shiftKey && isZ && !input.value) return () => run(review.undo);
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
  if (/^[1-9]$/.test(key) && !state.project.tags.some((tag) => tag.startsWith(key))) {
    return () => choose((all) => all[key - 1]);
  }
  const sideways = () => review.moveCursor(arrowStep(key, byId("words").dir));
  const command = {
    ArrowLeft: sideways,
    ArrowRight: sideways,
    Home: () => review.moveCursor(-Infinity),
    End: () => review.moveCursor(Infinity),
    ArrowUp: () => review.moveSentence(-1),
    ArrowDown: () => review.moveSentence(1),
    " ": review.nextDoubtful,
    Delete: review.clearTag,
    Enter: !repeat && review.confirm, // a held key must not pass sentences unread
  }[key];
  return command && (() => run(command));
}

document.onkeydown = (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  const isPlain = event.target === input && !(event.altKey || event.ctrlKey || event.metaKey);
  const action = isPlain ? (input.value ? keyWhileTyping : keyAtRest)(event) : shortcut(event);
  if (!action) return;
  event.preventDefault();
  action();
};

input.oninput = () => drawChoices(typed(), (highlighted = 0));

function onItemClick(id, handle) {
  byId(id).onclick = ({ target }) => {
    const item = target.closest("[data-index]");
    if (item) handle(Number(item.dataset.index));
    input.focus();
  };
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
  button.onclick = () => {
    const { command, dialog } = button.dataset;
    input.focus();
    run(command ? commands[command] : () => openDialog(dialog));
  };
}

const submissions = {
  "add-text": ({ text, file }) => review.addText(file.files[0] ?? new Blob([text.value])),
  "split-word": ({ parts }) => review.splitWord(pieces(parts.value)),
  tagset({ tags }) {
    const add = pieces(tags.value);
    return review.changeTagset({ add, remove: pieces(tags.defaultValue).filter((tag) => !add.includes(tag)) });
  },
  async retrain() {
    state.project = await api("retrain", {});
  },
  async export({ format, content }) {
    const response = await request(`export?format=${format.value}&content=${content.value}`);
    const [, download] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    element("a", { download, href: URL.createObjectURL(await response.blob()) }).click();
  },
};

for (const [id, submit] of Object.entries(submissions)) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const button = form.querySelector(".primary");
  form.querySelector(".cancel").onclick = () => dialog.close();
  dialog.onclose = () => input.focus();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await line;
      await submit(form.elements);
      dialog.close();
      if (id === "add-text") form.reset();
    } catch (error) {
      form.querySelector(".error").textContent = capitalised(error.message);
    }
    button.disabled = false;
    redraw();
  };
}

window.onfocus = refresh; // another tab may have changed the project
state.view = byId("view").value;
run(() => review.refresh(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : undefined));
