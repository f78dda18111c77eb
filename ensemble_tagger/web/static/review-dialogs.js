// The Review page's dialogs.

import { byId, capitalised, count, element, request, say } from "./common.js";
import { onClick, run } from "./review-commands.js";
import { measured } from "./review-curve.js";
import * as edits from "./review-edits.js";
import { returnFocus } from "./review-input.js";
import * as review from "./review-state.js";
import { fill, withData } from "./review-view.js";

const { state } = review;
const pieces = (text) => text.split(/\s+/).filter(Boolean);
const button = (text, data) => withData(element("button", { type: "button" }, text), data);
const checkedOf = (progress) => `${progress.checked_sentences.toLocaleString("en")} of ${count(progress.sentences, "sentence")}`;
const addedFiles = new WeakSet(); // a second try must not add again those that the first got through

function textRow(text) {
  const { id, name, removed } = text;
  const parts = removed
    ? [element("s", { dir: "auto" }, name), element("span", { className: "quiet" }, "Removed"), button("Restore", { action: "restore" })]
    : [
        element("input", { value: name, dir: "auto", maxLength: 255, ariaLabel: "Name" }),
        element("span", { className: "quiet" }, element("progress", { value: text.checked_words, max: text.words }), ` ${checkedOf(text)}`),
        button("Show", { action: "show" }),
        button("Remove", { action: "remove" }),
      ];
  return withData(element("li", {}, parts), { id });
}

function modelRow({ file, digest, checked_words: checked, accuracy }) {
  const facts = [checked !== null && count(checked, "checked word"), accuracy && `${measured(accuracy)} on ${count(accuracy.words, "held-out word")}`];
  const isInUse = digest === state.project.model_digest;
  const name = element("span", { title: file }, file.split("/").at(-1));
  return element("li", {}, name, element("span", { className: "quiet" }, facts.filter(Boolean).join(" · ")), isInUse ? element("b", {}, "In use") : button("Use", { file }));
}

const drawTexts = () => fill("text-list", state.texts, () => state.texts.toSorted((a, b) => a.removed - b.removed).map(textRow));

const preparations = {
  "add-text"({ file, again }) {
    file.value = "";
    again.checked = false;
    byId("again").hidden = true;
  },
  "split-word": ({ parts }) => (parts.value = review.words()[state.cursor].text),
  tagset: ({ tags }) => (tags.value = tags.defaultValue = state.project.tags.join(" ")),
  texts: () => review.loadTexts().then(drawTexts),
  retrain() {
    byId("training-data").textContent = state.project.training_data;
    byId("models").replaceChildren(...state.project.models.map(modelRow));
  },
  async export({ texts }) {
    await review.loadTexts();
    const each = state.texts.filter(({ removed }) => !removed).map(({ id, name }) => element("option", { value: `text=${id}` }, name));
    texts.replaceChildren(...[...texts.options].slice(0, 2), ...each);
    texts.selectedIndex = 0;
    byId("exported").textContent = `Checked sentences (${checkedOf(state.project.progress)})`;
  },
};

const submissions = {
  async "add-text"({ title, text, file, format, checked, again }) {
    const options = { format: format.value || null, checked: checked.checked, duplicates: again.checked ? "add" : "refuse" };
    const isPasted = text.value.trim() || !file.files.length;
    try {
      for (const each of [...file.files].filter((each) => !addedFiles.has(each))) {
        await edits.addText(each, { ...options, name: (!isPasted && title.value) || each.name });
        addedFiles.add(each);
      }
      if (isPasted) await edits.addText(new Blob([text.value]), { ...options, name: title.value });
    } catch (error) {
      byId("again").hidden &&= error.status !== 409;
      throw error;
    }
    text.value = title.value = format.value = "";
  },
  "split-word": ({ parts }) => edits.splitWord(pieces(parts.value)),
  tagset({ tags }) {
    const add = pieces(tags.value);
    return edits.post("tags", { add, remove: pieces(tags.defaultValue).filter((tag) => !add.includes(tag)) });
  },
  texts() {},
  retrain: () => edits.post("retrain"),
  async export({ format, content, texts }) {
    const response = await request(`export?format=${format.value}&content=${content.value}&${texts.value}`);
    const [, download] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    element("a", { download, href: URL.createObjectURL(await response.blob()) }).click();
    const lost = decodeURIComponent(response.headers.get("X-Left-Out") ?? "");
    if (lost) say(`the ${format.value} format has no room for ${lost}; conllu and jsonl have`);
  },
};

function show(dialog, complaint = "") {
  dialog.querySelector(".error").textContent = capitalised(complaint);
  if (!dialog.open) dialog.showModal();
}

export async function openDialog(id) {
  await preparations[id]?.(byId(id).querySelector("form").elements);
  show(byId(id));
}

// A failure shows in the dialog that it came from, and drops the keys typed meanwhile.
function runFor(dialog, command) {
  run(async () => {
    try {
      await command();
    } catch (error) {
      show(dialog, error.message);
      throw new Error("");
    }
  });
}

// A dialog closes at once, so that the next keys reach the page.
for (const [id, submit] of Object.entries(submissions)) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  form.querySelector(".cancel")?.addEventListener("click", () => dialog.close());
  dialog.onclose = () => dialog.open || returnFocus();
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    runFor(dialog, () => submit(form.elements));
  };
}

onClick(byId("models"), ({ target }) => {
  if (!target.dataset.file) return;
  byId("retrain").close();
  runFor(byId("retrain"), () => edits.post("model", { file: target.dataset.file }));
});

const textOf = (node) => Number(node.closest("li").dataset.id);

byId("text-list").onchange = ({ target }) => runFor(byId("texts"), () => edits.changeText(textOf(target), { name: target.value }));

onClick(byId("text-list"), ({ target }) => {
  const { action } = target.dataset;
  if (!action) return;
  const id = textOf(target);
  if (action !== "show") return runFor(byId("texts"), () => edits.changeText(id, { removed: action === "remove" }).then(drawTexts));
  byId("texts").close();
  run(() => review.list({ text: id }));
});
