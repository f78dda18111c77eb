"""The Review page as a person uses it: by real keys and by clicks at a place, in either browser."""

import os
import time
from pathlib import Path

DESKTOP, LAPTOP, PHONE = (1280, 800), (1366, 650), (390, 700)


class Tab:
    def __init__(self, page, engine, layout):
        self.page, self._engine, self._layout = page, engine, layout

    def js(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not self.js(f"() => Boolean({condition})"):
            assert time.monotonic() < deadline, f"never {condition}"
            time.sleep(0.03)

    def settle(self):
        self.wait("document.body?.ariaBusy === 'false'")

    def reload(self):
        self.page.reload()
        self.settle()

    def press(self, *keys):
        """Without waiting between keys, as a quick typist would."""
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def hold(self, modifier, key, repeats=15):
        for each in (modifier, *[key] * repeats):
            self.page.keyboard.down(each)
        for each in (key, modifier):
            self.page.keyboard.up(each)
        self.settle()

    def middle(self, selector, text=None):
        """Of the first match, or of the first whose text, or one of whose children's, is `text`."""
        find = """([selector, text]) => {
          const fits = (node) => [node, ...node.childNodes].some((each) => each.textContent.trim() === text);
          const node = [...document.querySelectorAll(selector)].find((node) => text === null || fits(node));
          node.scrollIntoView({ block: "nearest" });
          const box = node.getBoundingClientRect();
          return [box.left + box.width / 2, box.top + box.height / 2];
        }"""
        return self.js(find, [selector, text])

    def click(self, selector, text=None, **options):
        self.page.mouse.click(*self.middle(selector, text), **options)
        self.settle()

    def click_with_shift(self, selector, text):
        self.page.keyboard.down("Shift")
        self.click(selector, text)
        self.page.keyboard.up("Shift")

    def left_edges(self, selector):
        edges = (
            "(each) => [...document.querySelectorAll(each)].map((node) => node.getBoundingClientRect().left)"
        )
        return self.js(edges, selector)

    def fill(self, selector, text):
        """As pasting does."""
        self.js("([selector, text]) => { document.querySelector(selector).value = text; }", [selector, text])

    def choose(self, selector, value):
        """A select's own list lies outside the page, where no test can click."""
        self.fill(selector, value)
        change = "(selector) => document.querySelector(selector).dispatchEvent(new Event('change'))"
        self.js(change, selector)
        self.settle()

    def submit(self, dialog, **fields):
        self.click(f".toolbar [data-dialog={dialog}]")
        for name, value in fields.items():
            self.fill(f"#{dialog} [name={name}]", value)
        self.click(f"#{dialog} .primary")

    def texts(self, selector):
        return self.js(
            "(each) => [...document.querySelectorAll(each)].map((node) => node.textContent)", selector
        )

    def text(self, selector):
        return self.texts(selector)[0]

    @property
    def words(self):
        return self.texts("#words .form")

    @property
    def human_tags(self):
        return self.texts("#words .tag.human")

    @property
    def word(self):
        """The selected words."""
        return " ".join(self.texts(".word[aria-selected=true] .form"))

    @property
    def message(self):
        return self.text("#message")

    def shows(self, selector):
        """Whether the first match is in view from end to end, with nothing over it."""
        return self._layout(self.page, "inView", selector)

    def is_legible(self, name):
        """No text overlaps, and the page fits. With SCREENSHOTS set to a folder, a picture goes there."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(
                path=Path(folder, f"{name}-{self._engine}-{self.js('() => innerWidth')}.png")
            )
        shown = "dialog[open]" if self.texts("dialog[open]") else "header, main"
        assert self._layout(self.page, "overlaps", shown) == []
        return self._layout(self.page, "fitsWidth")
