// The Review page's dialogs.

import { byId, capitalised, count, element, request } from "./common.js";
import { onClick, run } from "./review-commands.js";
import { returnFocus } from "./review-input.js";
import * as review from "./review-state.js";

const { state } = review;
const pieces = (text) => text.split(/\s+/).filter(Boolean);

const preparations = {
  "add-text": ({ file }) => (file.value = ""),
  "split-word": ({ parts }) => (parts.value = review.words()[state.cursor].text),
  tagset: ({ tags }) => (tags.value = tags.defaultValue = state.project.tags.join(" ")),
  export() {
    const { sentences, checked_sentences: checked } = state.project.progress;
    byId("exported").textContent = `Checked sentences (${checked.toLocaleString("en")} of ${count(sentences, "sentence")})`;
  },
};

const submissions = {
  async "add-text"({ text, file }) {
    for (const each of [...file.files]) await review.addText(each);
    const hadFile = file.files.length > 0;
    file.value = "";
    if (text.value.trim() || !hadFile) await review.addText(new Blob([text.value]));
    text.value = "";
  },
  "split-word": ({ parts }) => review.splitWord(pieces(parts.value)),
  tagset({ tags }) {
    const add = pieces(tags.value);
    return review.changeTagset({ add, remove: pieces(tags.defaultValue).filter((tag) => !add.includes(tag)) });
  },
  retrain: () => review.startJob("retrain"),
  async export({ format, content }) {
    const response = await request(`export?format=${format.value}&content=${content.value}`);
    const [, download] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    element("a", { download, href: URL.createObjectURL(await response.blob()) }).click();
  },
};

function show(dialog, complaint = "") {
  dialog.querySelector(".error").textContent = capitalised(complaint);
  dialog.showModal();
}

export function openDialog(id) {
  preparations[id]?.(byId(id).querySelector("form").elements);
  show(byId(id));
}

// A dialog closes at once, so that the next keys reach the page, and comes back if its command fails.
for (const [id, submit] of Object.entries(submissions)) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  form.querySelector(".cancel").onclick = () => dialog.close();
  dialog.onclose = () => dialog.open || returnFocus();
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    run(async () => {
      try {
        await submit(form.elements);
      } catch (error) {
        show(dialog, error.message);
        throw new Error("");
      }
    });
  };
}

onClick(byId("models"), ({ target }) => {
  if (!target.dataset.file) return;
  byId("retrain").close();
  run(() => review.startJob("model", { file: target.dataset.file }));
});
