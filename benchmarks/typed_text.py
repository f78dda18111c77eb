"""What `default` loses on text that is typed differently from its corpus, as words and as raw text.

For capitals, title case, lower case and no diacritics, the reference is a model trained on text so changed.
"""

import argparse
import copy
import os
import re
import time
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import ensemble_tagger as et
from benchmarks.common import SPEED_SUITE, SUITE, print_table, verdict
from benchmarks.retyping import FOLDINGS, SPELLINGS, Change
from ensemble_tagger.language.segment.written import WrittenWords

CORPORA = [*SUITE, "en_conll2000", "ar_pud"]
MODES = ["gold words", "raw text"]

# For corpora that do not record their spacing.
_CLOSES = re.compile(r"[,.?!:;)%।৷”]|''|'[a-z]*|n't")
_OPENS = re.compile(r"[(“$]|``?")


class Text(NamedTuple):
    words: list[WrittenWords]
    tags: list[list[str]]

    def changed(self, change: Change) -> "Text":
        sentences = [
            WrittenWords(
                change("\n".join(words)).split("\n"),
                [(first, stop, change(form)) for first, stop, form in words.multiword],
                words.glued,
            )
            for words in self.words
        ]
        return self._replace(words=sentences)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _spaced(corpus: et.Corpus) -> Text:
    def guessed(words: Sequence[str]) -> WrittenWords:
        gaps = range(len(words) - 1)
        return WrittenWords(
            words, (), [at for at in gaps if _OPENS.fullmatch(words[at]) or _CLOSES.fullmatch(words[at + 1])]
        )

    known = any(getattr(words, "glued", ()) for words in corpus.words)
    sentences = [
        WrittenWords(words, getattr(words, "multiword", ()), getattr(words, "glued", ()))
        if known
        else guessed(words)
        for words in corpus.words
    ]
    return Text(sentences, corpus.tags)


def splits(name: str, split: str) -> tuple[et.Corpus, et.Corpus]:
    """The training corpus and the one to score on. Without a dev split, the last fifth of train stands in."""
    if name == "ar_pud":  # UD's Arabic PUD, which has one file
        whole = et.read_corpus(Path(os.environ["ENSEMBLE_TAGGER_DATA"], "raw", "ar_pud-ud-test.conllu"))
        train, held = whole[:800], {"test": whole[800:], "dev": None}[split]
    else:
        dataset = et.load_dataset(name)
        train, held = dataset.train, getattr(dataset, split)
    cut = len(train) * 4 // 5
    return (train[:cut], train[cut:]) if held is None else (train, held)


def _tokens(text: Text) -> Iterator[tuple[str, str, list[str]]]:
    """Each token as it is written, the space after it, and the tags of its words."""
    for words, tags in zip(*text, strict=True):
        multiword = {first: (stop, form) for first, stop, form in words.multiword}
        at = 0
        while at < len(words):
            stop, form = multiword.get(at, (at + 1, words[at]))
            yield form, "" if stop - 1 in words.glued and stop < len(words) else " ", tags[at:stop]
            at = stop


def raw_text_f1(tagger: et.Tagger, text: Text) -> float:
    """A word is right if it has the right tag and lies between the right spaces."""
    tokens = list(_tokens(text))
    raw = "".join(form + space for form, space, _ in tokens)
    spaces = [space.start() for space in re.finditer(" ", raw)]
    starts = accumulate((len(form + space) for form, space, _ in tokens), initial=0)

    def place(start: int, end: int) -> tuple[int, int]:
        return bisect_right(spaces, start), bisect_right(spaces, end - 1)

    gold = Counter(
        (place(start, start + len(form)), tag)
        for start, (form, _, tags) in zip(starts, tokens, strict=False)
        for tag in tags
    )
    found = Counter(
        (place(word.start, word.end), word.tag) for words in tagger.tag_text(raw) for word in words
    )
    return 200 * (gold & found).total() / (gold.total() + found.total())


def scores(tagger: et.Tagger, text: Text) -> tuple[float, float]:
    return 100 * tagger.score(*text), raw_text_f1(tagger, text)


def reading_as_typed(tagger: et.Tagger) -> et.Tagger:
    """The same model, with no respelling and no taggers for folded sentences."""
    plain = copy.copy(tagger)
    plain.inventory_, plain.folded_ = replace(tagger.inventory, respeller=None), None
    return plain


def relative_speed(tagger: et.Tagger, calls: list[list[WrittenWords]], repeats: int = 9) -> float:
    """From the least CPU time of alternating passes, on one thread."""
    models = [reading_as_typed(tagger), copy.copy(tagger)]
    best = [float("inf")] * 2
    for _ in range(repeats):
        for number, model in enumerate(models):
            model.n_jobs, start = 1, time.process_time()
            for sentences in calls:
                model.predict(sentences)
            best[number] = min(best[number], time.process_time() - start)
    return best[0] / best[1]


def _print_losses(title: str, columns: Sequence[str], losses: dict[str, dict[str, float]]) -> list[float]:
    rows = [
        [name, *(f"{row[each]:.2f}" if each in row else "" for each in columns)]
        for name, row in losses.items()
    ]
    print_table([title, *columns], [row for row in rows if any(row[1:])])
    return [loss for row in losses.values() for loss in row.values()] or [0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--quick", action="store_true", help="train no reference models")
    options = parser.parse_args()
    spelled, folded = ({mode: {name: {} for name in options.corpora} for mode in MODES} for _ in range(2))
    clean_rows, gains, speeds = [], [], []
    for name in options.corpora:
        train, held = splits(name, options.split)
        tagger, text = et.make_tagger("default").fit(train), _spaced(held)
        clean = scores(tagger, text)
        gains.append(clean[0] - 100 * reading_as_typed(tagger).score(*text))
        clean_rows.append([name, *(f"{score:.2f}" for score in clean), f"{gains[-1]:+.2f}", "", ""])
        if name in SPEED_SUITE:
            pair = [
                relative_speed(tagger, calls)
                for calls in ([text.words], [[each] for each in text.words[:200]])
            ]
            clean_rows[-1][-2:] = (f"{speed:.0%}" for speed in pair)
            speeds += pair
        for kind, change in (SPELLINGS if options.quick else SPELLINGS | FOLDINGS).items():
            retyped, reference = text.changed(change), clean
            differing = sum(map(list.__ne__, retyped.changed(_composed).words, text.changed(_composed).words))
            if kind in FOLDINGS and differing > len(text.words) / 4:
                reference = scores(
                    et.make_tagger("default", folded_tagger=None).fit(*_spaced(train).changed(change)),
                    retyped,
                )
            elif kind in FOLDINGS or not differing:
                continue
            for mode, wanted, found in zip(MODES, reference, scores(tagger, retyped), strict=True):
                (folded if kind in FOLDINGS else spelled)[mode][name][kind] = wanted - found
    header = ["clean text", *MODES, "against reading as typed", "speed", "speed, one sentence a call"]
    print_table(header, clean_rows)
    targets = [("clean accuracy falls by at most 0.05 on the mean", -fmean(gains), -fmean(gains) <= 0.05)]
    if speeds:
        targets.append(("tagging keeps 95% of its speed", 100 * fmean(speeds), fmean(speeds) >= 0.95))
    for mode in MODES:
        worst = max(_print_losses(f"points lost, {mode}", list(SPELLINGS), spelled[mode]))
        targets.append((f"no spelling costs over 0.3, {mode}", worst, worst <= 0.3))
        if not options.quick:
            mean = fmean(_print_losses(f"points below the reference, {mode}", list(FOLDINGS), folded[mode]))
            targets.append((f"folded text is within 1 point on the mean, {mode}", mean, mean <= 1))
    print_table(
        ["target", "measured", ""], [[what, f"{value:.2f}", verdict(met)] for what, value, met in targets]
    )


if __name__ == "__main__":
    main()
