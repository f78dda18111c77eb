"""How far a few mistakes in a corpus move word and sentence F1 from raw text.

One token in a thousand of each train split is spoiled, in each way in turn. What is learned from it cuts the
test split, written out as running text. Splits that end their sentences with a danda are also typed with full
stops, of which their corpus can teach nothing but its mistakes.
"""

import argparse
import random
import warnings
from collections.abc import Callable, Iterable, Sequence

import regex

import ensemble_tagger as et
from benchmarks.common import SUITE, print_table, verdict
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.language.segment.multiword import form_key
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.language.segment.written import WrittenWords

SHARE = 0.001
GREATEST_MOVE = 0.5
CORPORA = [*SUITE, "en_conll2000"]

Spoiler = Callable[[list[str], int, random.Random], None]
_leans_left = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\u09f7]+|n't|'\p{Ll}+").fullmatch


def _stray_stop(words: list[str], at: int, _: random.Random) -> None:
    words[at] += "."


def _stray_comma(words: list[str], at: int, _: random.Random) -> None:
    words[at] += ","


def _glued_end(words: list[str], _: int, __: random.Random) -> None:
    words[-2:] = ["".join(words[-2:])]


def _stray_space(words: list[str], at: int, choices: random.Random) -> None:
    place = choices.randint(0, len(words[at]))
    words[at] = f"{words[at][:place]} {words[at][place:]}"


def _any_slip(words: list[str], at: int, choices: random.Random) -> None:
    choices.choice([_stray_stop, _stray_comma, _glued_end, _stray_space])(words, at, choices)


SLIPS: dict[str, Spoiler] = {
    "stray stops": _stray_stop,
    "stray commas": _stray_comma,
    "last stop glued": _glued_end,
    "stray spaces": _stray_space,
    "mixed": _any_slip,
}


def spoiled(sentences: Sequence[list[str]], spoil: Spoiler, seed: int) -> list[list[str]]:
    choices, result = random.Random(seed), list(sentences)
    places = [(number, at) for number, words in enumerate(sentences) for at in range(len(words))]
    for number, at in choices.sample(places, round(SHARE * len(places))):
        old, words = result[number], list(result[number])
        spoil(words, min(at, len(words) - 1), choices)
        multiword = [token for token in getattr(old, "multiword", ()) if token[1] <= len(words)]
        glued = [place for place in getattr(old, "glued", ()) if place < len(words) - 1]
        result[number] = WrittenWords(words, multiword, glued)
    return result


def with_spacing(sentences: Sequence[list[str]]) -> list[WrittenWords]:
    """As the corpus records it, or else with no space before a closing mark."""
    if any(getattr(words, "glued", ()) for words in sentences):
        return [words if isinstance(words, WrittenWords) else WrittenWords(words) for words in sentences]
    return [
        WrittenWords(words, glued=[at for at, word in enumerate(words[1:]) if _leans_left(word)])
        for words in sentences
    ]


def laid_out(sentences: Iterable[WrittenWords]) -> tuple[str, set[object], set[object]]:
    """The running text, and its words and sentences by their places in it, not counting spaces."""
    pieces: list[str] = []
    words: set[object] = set()
    bounds: set[object] = set()
    place = 0
    for sentence in sentences:
        multiword = {first: (stop, form) for first, stop, form in sentence.multiword}
        start, at = place, 0
        while at < len(sentence):
            stop, form = multiword.get(at, (at + 1, sentence[at]))
            end = place + len("".join(form.split()))
            if "".join(sentence[at:stop]) == form:
                for word in sentence[at:stop]:
                    words.add((place, place := place + len("".join(word.split()))))
            else:
                words.update((place, end, form_key(word)) for word in sentence[at:stop])
            pieces.append(form if stop - 1 in sentence.glued and stop < len(sentence) else form + " ")
            place, at = end, stop
        bounds.add((start, place))
    return "".join(pieces), words, bounds


def cutting_f1(segmenter: Segmenter, gold: Sequence[WrittenWords]) -> list[float]:
    """Word F1 and sentence F1."""
    text, *right = laid_out(gold)
    _, *found = laid_out(sentence for block in segmenter.blocks(text) for sentence in block.written())
    return [
        200 * len(ours & theirs) / (len(ours) + len(theirs))
        for ours, theirs in zip(found, right, strict=True)
    ]


def typings(sentences: Sequence[list[str]]) -> dict[str, list[WrittenWords]]:
    """The sentences as they are, and with full stops if they have dandas."""
    as_given = with_spacing(sentences)
    retyped = [
        WrittenWords(["." if word in ("।", "৷") else word for word in words], words.multiword, words.glued)
        for words in as_given
    ]
    return {"": as_given} | ({} if retyped == as_given else {", full stops": retyped})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    options = parser.parse_args()
    warnings.simplefilter("ignore", et.DataWarning)
    rows, greatest = [], 0.0
    for name in options.corpora:
        paths = dataset_paths(name)
        if options.split not in paths:
            continue
        train = et.read_corpus(paths["train"]).words
        clean = Segmenter.learn(train)
        others = [Segmenter.learn(spoiled(train, spoil, options.seed)) for spoil in SLIPS.values()]
        for typing, gold in typings(et.read_corpus(paths[options.split]).words).items():
            base = cutting_f1(clean, gold)
            moves = [
                [new - old for new, old in zip(cutting_f1(other, gold), base, strict=True)]
                for other in others
            ]
            greatest = max(greatest, *(abs(move) for pair in moves for move in pair))
            cells = ["{:+.2f}, {:+.2f}".format(*pair) for pair in moves]
            rows.append([name + typing, "{:.2f}, {:.2f}".format(*base), *cells])
    print_table(["corpus", "word F1, sentence F1", *SLIPS], rows)
    print(
        f"\nThe greatest move is {greatest:.2f}; under {GREATEST_MOVE}: {verdict(greatest < GREATEST_MOVE)}"
    )


if __name__ == "__main__":
    main()
