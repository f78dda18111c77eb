// The values on offer for the current word, in the layer that is being corrected.

import { features } from "./review-edits.js";
import { kind, label, shown, state, TAG, words } from "./review-state.js";

const plain = (values) => [...new Set(values)].map((tag) => ({ tag }));
const currentWord = () => (state.table ? null : words()[state.cursor]);
const known = () => (state.layer === TAG && kind() === "tags" ? state.project.tags : state.values);

const offers = {
  tags(word) {
    const isGuessed = word && state.layer === state.project.guessed_layers[0];
    const likely = (isGuessed && state.current.alternatives[state.cursor]) || [];
    return [...likely, ...plain(known().filter((tag) => !likely.some((choice) => choice.tag === tag)))];
  },
  spans: () => state.values.map((tag) => ({ tag, name: tag === "O" ? "O (no span)" : tag })),
  features: (word) => [
    ...plain(state.values).map(({ tag }) => ({ tag, isOn: Boolean(word) && features(word).includes(tag) })),
    { tag: "_", name: "none" },
  ],
  text: (word) => (word ? plain([shown(word), label(word).machine, word.text, word.text.toLowerCase()].filter(Boolean)) : []),
  heads: (word) => [
    { tag: "0", name: "0 root" },
    ...(word ? words() : []).flatMap((other, index) => (other === word ? [] : { tag: `${index + 1}`, name: `${index + 1} ${other.text}` })),
  ],
};

// The model's likeliest first, narrowed by what has been typed.
export function choices(typed) {
  const all = offers[kind()](currentWord());
  const lower = typed.toLowerCase();
  const names = ({ tag, name = tag }) => [tag, ...name.split(/[ =]/)].map((each) => each.toLowerCase());
  const tests = [
    (choice) => choice.tag === typed,
    (choice) => names(choice).includes(lower),
    (choice) => names(choice)[0].startsWith(lower),
    (choice) => names(choice).some((name) => name.includes(lower)),
  ];
  const found = [...new Set(tests.flatMap((test) => all.filter(test)))];
  if (!typed || kind() === "heads" || all.some(({ tag }) => tag === typed)) return found;
  const isFree = kind() === "text" || (kind() === "features" && typed.includes("|"));
  return isFree ? [{ tag: typed }, ...found] : [...found, { tag: typed, isNew: true }];
}

// The keys that pick the first choices. A digit that starts a value is for typing that value.
export const digits = () =>
  ["text", "heads"].includes(kind()) ? [] : [..."123456789"].filter((digit) => !known().some((tag) => tag.startsWith(digit)));
