// The box in which values are typed. It gets every key that no other control has a claim to.

import { byId } from "./common.js";

export const input = byId("tag");
export const typed = () => input.value.trim();

let hasTabbed = false;
addEventListener("keydown", ({ key }) => (hasTabbed ||= key === "Tab"), true);
addEventListener("pointerdown", () => (hasTabbed = false), true);

export function takeFocus() {
  hasTabbed = false;
  input.blur(); // after a click in a dialog the box has the focus but no caret, and would lose what is typed
  input.focus({ preventScroll: true });
}

// On a touch screen, focus would raise the keyboard over the sentence.
export const returnFocus = () => matchMedia("(pointer: coarse)").matches || takeFocus();

export const isTextBox = (node) => node !== input && node.matches("textarea, input:not([type=checkbox])");

// A control keeps the keys only if the user came to it with Tab. A button never needs letters.
export function ownsKey({ target, key }) {
  if (target === input || target === document.body) return true;
  return !isTextBox(target) && (!hasTabbed || (key.length === 1 && key !== " " && !target.matches("select")));
}

export function type(text) {
  input.value = text;
  input.dispatchEvent(new Event("input"));
}
