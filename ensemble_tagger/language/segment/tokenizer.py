"""Cutting a run, the characters between two spaces, into tokens.

A run is first broken into atoms: stretches of letters and digits, addresses, and single marks. Each mark then
holds on to its left neighbour, its right one, both or neither, by default or as a corpus has shown.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, compress, pairwise

import regex

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.segment.decisions import Case, decide, learn_decisions

_NEITHER, _LEFT, _RIGHT, _BOTH = "neither", "left", "right", "both"
_APOSTROPHES = frozenset("'’")
HYPHENS = frozenset("-‐‑")
# Also what keyboards give for an apostrophe, and the Armenian marks that stand on a word's vowel.
_WITHIN_WORDS = _APOSTROPHES | HYPHENS | frozenset("&·׳״‘`´՛՜՞")
_NOT_WORDS = ("edge", "mark", "number")
_WITHIN_NUMBERS = frozenset(".,:/–٫٬")

# U+09F7 is a number to Unicode, but Assamese and Bengali typists use it as a danda.
_LETTER = r"[[\w\p{No}]--[\u09f7\p{Extended_Pictographic}]]"
_ADDRESS = r"""
    (?: (?i: (?:https?|ftp):// | www\. ) | (?<![\w.+-]) [\w.+-]++ @ (?=[\w-]++\.\w) )
    (?: [.,;:!?']*+ (?: (?=[\w/\#%&=+~@$*-])\X | \(\w*+\) ) )++
"""
_REPEATS = " | ".join(rf"(?:(?=[{mark}])\X)++" for mark in (".", "!?", "।", "`", "'", "-"))
_atoms = regex.compile(
    rf"""
    \p{{Cf}}*+ (?:
        {_ADDRESS}
        | (?![0-9]\ufe0f?\u20e3) (?:(?={_LETTER})\X)++   # a word, but not a keycap emoji
        | {_REPEATS}
        | \p{{Regional_Indicator}}{{1,2}} [\p{{M}}\u200c\u200d]*+   # a flag; \X is quadratic on them
        | \X
    ) (?:(?=\p{{Cf}})\X)*+
    | \p{{Cf}}++
    """,
    regex.VERBOSE | regex.V1,
).findall
_INVISIBLE = regex.compile(r"\p{Cf}+")
is_plain_word = regex.compile(r"[\p{L}\p{M}\p{Nd}]++").fullmatch
starts_word = regex.compile(rf"\p{{Cf}}*+{_LETTER}", regex.V1).match
graphemes = regex.compile(r"\X").findall
_is_vowelless = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}").fullmatch


def visible(text: str) -> str:
    """The text composed, and without joiners and direction marks, which decide nothing here."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _shape(atom: str) -> str:
    """A word's kind, for contexts that a corpus has not shown with this very word."""
    if not starts_word(atom):
        return "mark"
    if atom.isdigit():
        return "number"
    if atom[0].isupper():
        if atom.isupper():
            return "initial" if len(atom) == 1 else "capitals" if atom.strip("IVX") else "roman"
        return "Dr" if _is_vowelless(atom) else "capitalised"
    if atom[0].islower():
        return "letter" if len(atom) == 1 else "lower"
    return "syllables" if len(atom) <= 8 and len(graphemes(atom)) <= 2 else "caseless"


def _default_hold(before: str, mark: str, after: str, dotted: bool) -> str:
    between_words = {before, after}.isdisjoint(("edge", "mark"))
    if between_words and mark in _WITHIN_WORDS:
        return _BOTH
    if mark in ("#", "@") and before == "edge" and after not in _NOT_WORDS:
        return _RIGHT
    if mark != ".":
        return _NEITHER
    if between_words:
        space_left_out = (before, after) in (("lower", "capitalised"), ("caseless", "caseless"))
        return _NEITHER if space_left_out else _BOTH
    return (
        _LEFT if before in ("initial", "Dr") or (dotted and before in ("letter", "syllables")) else _NEITHER
    )


def _cases(atoms: Sequence[str]) -> Iterator[tuple[int, Case]]:
    """For each mark, its place and the question of what it holds on to."""
    texts = ["", "", *map(visible, atoms), ""]
    shapes = ["edge", "edge", *map(_shape, texts[2:-1]), "edge"]
    for at in range(len(atoms)):
        if shapes[at + 2] != "mark":
            continue
        earlier, left, mark, right = texts[at : at + 4]
        before, after, dotted = shapes[at + 1], shapes[at + 3], earlier == "."
        in_number = mark in _WITHIN_NUMBERS and left[-1:].isdigit() and right[:1].isdigit()
        default = _BOTH if in_number else _default_hold(before, mark, after, dotted)
        mark = "'" if mark in _APOSTROPHES else mark
        if after == "mark" and before != "edge":
            after = "edge"  # to a mark that ends a word, a space and another mark are all one
        word_before, word_after = before not in _NOT_WORDS, after not in _NOT_WORDS
        left_side, right_side = "word" if word_before else before, "word" if word_after else after
        like_clitic = mark == "'" and len(right) <= 2
        by_shape = f"{before} {mark} {after} {dotted}"
        contexts = (
            f"{left_side} {mark} {right_side} {default} {like_clitic}",
            by_shape,
            f"{left_side} {mark} ={right.lower()}" if word_after else by_shape,
            f"={left.lower()} {mark} {right_side}" if word_before else by_shape,
        )
        yield at, Case(contexts, default)


def _merge_listed(atoms: list[str], is_listed: Callable[[str], bool]) -> list[str]:
    """Make one atom of an abbreviation or contraction that only marks surround."""
    words = [at for at, atom in enumerate(atoms) if starts_word(atom)]
    if words:
        first, last = words[0], words[-1]
        for start, end in ((first, last + 2), (first, last + 1)):
            if end - start > 1 and is_listed(form := "".join(atoms[start:end])):
                return [*atoms[:start], form, *atoms[end:]]
    return atoms


def cut_run(run: str, holds: Mapping[str, str], is_listed: Callable[[str], bool] | None) -> list[str]:
    """The tokens of a run; joined, they are the run."""
    if is_plain_word(run):
        return _within_limit([run])
    atoms = _within_limit(_atoms(run))
    if is_listed:
        atoms = _merge_listed(atoms, is_listed)
    cut_before = [True] * (len(atoms) + 1)
    for at, case in _cases(atoms):
        hold = decide(holds, case)
        cut_before[at] &= at == 0 or hold not in (_LEFT, _BOTH)
        cut_before[at + 1] &= at + 1 == len(atoms) or hold not in (_RIGHT, _BOTH)
    cuts = compress(accumulate(map(len, atoms), initial=0), cut_before)
    return _within_limit([run[start:end] for start, end in pairwise(cuts)])


def _within_limit(tokens: list[str]) -> list[str]:
    for token in tokens:
        if len(token) > limits.MAX_TOKEN_CHARACTERS:
            raise DataError(
                f"the word that starts {token[:20]!r} is longer than the limit "
                f"of {limits.MAX_TOKEN_CHARACTERS:,} characters"
            )
    return tokens


def learn_holds(runs: Iterable[tuple[str, ...]]) -> dict[str, str]:
    """Learn what marks hold on to, from runs that are given as their tokens."""
    answers: Counter[tuple[Case, str]] = Counter()
    for tokens, count in Counter(runs).items():
        run = "".join(tokens)
        if is_plain_word(run):
            continue
        cuts = {0, *accumulate(map(len, tokens))}
        atoms = _atoms(run)
        held = [place not in cuts for place in accumulate(map(len, atoms), initial=0)]
        for at, case in _cases(atoms):
            answers[case, (_NEITHER, _LEFT, _RIGHT, _BOTH)[held[at] + 2 * held[at + 1]]] += count
    return learn_decisions(answers, least_gains=(3, 3, 2, 1))
