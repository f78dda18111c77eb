"""What each mark in a run holds on to: its left neighbour, its right one, both or neither."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from ensemble_tagger.language.segment.atoms import (
    HYPHENS,
    atom_finder,
    is_plain_word,
    starts_word,
    visible,
)
from ensemble_tagger.language.segment.decisions import Case, decide, learn_decisions
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.reading import Reading

HOLDS = _NEITHER, _LEFT, _RIGHT, _BOTH = "neither", "left", "right", "both"
# Also the Hebrew marks of abbreviation, and the Armenian marks that stand on a word's vowel.
_WITHIN_WORDS = HYPHENS | frozenset("'’&·׳״‘`´՛՜՞")
_NOT_WORDS = ("edge", "mark", "number")
_WITHIN_NUMBERS = frozenset(".,:/–٫٬")
# A colon joins an ending to an abbreviation (Finnish EU:n), and stands for the visarga in Indic typing.
_BEFORE_COLON_AND_ENDING = ("capitals", "initial", "roman", "number", "letter")
_HABIT = 0.01  # of the words of one shape; where fewer end in a stop or comma, those may be slips
_BARE_FOR_EACH_SLIP = 3
_REMEMBERED = 50_000

_is_vowelless = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}").fullmatch
_is_short = regex.compile(r"\X\X?").fullmatch
_is_hebrew = regex.compile(r"\p{Hebrew}").match
_is_stop_or_pause = regex.compile(r"\p{Terminal_Punctuation}+").fullmatch


class _Atom(NamedTuple):
    """All that a mark's choice may depend on. `text` is a mark itself, or a word in small letters."""

    text: str
    shape: str
    starts_with_digit: bool = False
    ends_with_digit: bool = False
    size: int = 0  # 3 stands for any more
    is_hebrew: bool = False


_EDGE = _Atom("", "edge")
_USUAL_WORD = _Atom("", "lower", size=3)


def _described(atom: str, named: Collection[str] | None = None) -> _Atom:
    """Given the words that decisions name, all the other words of one kind come out alike."""
    if (
        named is not None
        and len(atom) > 2
        and atom.isalpha()
        and atom[0].islower()
        and atom.lower() not in named
    ):
        return _USUAL_WORD
    text = visible(atom)
    if not starts_word(text):
        return _Atom(text, "mark", size=min(len(text), 3))
    key = text.lower()
    return _Atom(
        key if named is None or key in named else "",
        _shape(text),
        text[0].isdigit(),
        text[-1].isdigit(),
        min(len(text), 3),
        bool(_is_hebrew(text)),
    )


def _shape(word: str) -> str:
    """A word's kind, for contexts that a corpus has not shown with this very word."""
    if word[0].islower():
        return "letter" if len(word) == 1 else "lower"
    if word.isdigit():
        return "number"
    if word[0].isupper():
        if word.isupper():
            return "initial" if len(word) == 1 else "capitals" if word.strip("IVX") else "roman"
        return "Dr" if _is_vowelless(word) else "capitalised"
    return "syllables" if len(word) <= 8 and _is_short(word) else "caseless"


def _default_hold(left: _Atom, mark: str, right: _Atom, dotted: bool) -> str:
    before, after = left.shape, right.shape
    if mark in _WITHIN_NUMBERS and left.ends_with_digit and right.starts_with_digit:
        return _BOTH
    if {before, after}.isdisjoint(("edge", "mark")):
        return _BOTH if _stays_within(left, mark, right) else _NEITHER
    if mark in ("#", "@") and before == "edge" and after not in _NOT_WORDS:
        return _RIGHT
    abbreviates = before in ("initial", "Dr") or (dotted and before in ("letter", "syllables"))
    return _LEFT if mark == "." and abbreviates else _NEITHER


def _stays_within(left: _Atom, mark: str, right: _Atom) -> bool:
    """Whether a mark between two stretches of letters is part of one word."""
    shapes = (left.shape, right.shape)
    if mark == ".":
        return shapes not in (("lower", "capitalised"), ("caseless", "caseless"))  # a space was left out
    if mark == ":":
        has_ending = left.shape in _BEFORE_COLON_AND_ENDING and right.shape in ("lower", "letter")
        return has_ending or (shapes == ("syllables", "syllables") and not left.ends_with_digit)
    if mark in ('"', "”", "''"):  # gershayim, unless a prefix of one letter stands before a quotation
        return left.is_hebrew and right.is_hebrew and (left.size > 1 or right.size == 1)
    return mark in _WITHIN_WORDS


def _cases(atoms: Sequence[_Atom]) -> Iterator[tuple[int, Case]]:
    """For each mark, its place and the question of what it holds on to."""
    padded = [_EDGE, _EDGE, *atoms, _EDGE]
    for at, (mark, shape, *_) in enumerate(atoms):
        if shape != "mark":
            continue
        earlier, left, _, right = padded[at : at + 4]
        before, after, dotted = left.shape, right.shape, earlier.text == "."
        default = _default_hold(left, mark, right, dotted)
        mark = "'" if mark == "’" else mark
        if after == "mark" and before != "edge":
            after = "edge"  # to a mark that ends a word, a space and another mark are all one
        word_before, word_after = before not in _NOT_WORDS, after not in _NOT_WORDS
        left_side, right_side = "word" if word_before else before, "word" if word_after else after
        like_clitic = mark == "'" and right.size <= 2
        by_shape = f"{before} {mark} {after} {dotted}"
        contexts = (
            f"{left_side} {mark} {right_side} {default} {like_clitic}",
            by_shape,
            f"{left_side} {mark} ={right.text}" if word_after else by_shape,
            f"={left.text} {mark} {right_side}" if word_before else by_shape,
        )
        yield at, Case(contexts, default)


class Holds:
    """Groups atoms into tokens, as a corpus has shown or else by default."""

    def __init__(self, decisions: Mapping[str, str], terminators: Collection[str] = ()) -> None:
        """The corpus has no say on the `terminators`, but for the full stop, which also abbreviates."""
        self._decisions = decisions
        self._terminators = set(terminators) - {"."}
        named = {part[1:] for context in decisions for part in context.split() if part.startswith("=")}
        self._atoms: Memo[str, _Atom] = Memo(lambda atom: _described(atom, named), _REMEMBERED)
        self._groups = Memo(self._grouped, _REMEMBERED)

    def tokens(self, atoms: list[str]) -> list[str]:
        groups = self._groups[tuple(map(self._atoms.__getitem__, atoms))]
        return atoms if len(groups) == len(atoms) else ["".join(atoms[group]) for group in groups]

    def _grouped(self, atoms: tuple[_Atom, ...]) -> list[slice]:
        held = set()
        for at, case in _cases(atoms):
            hold = case.default if atoms[at].text in self._terminators else decide(self._decisions, case)
            held |= {_LEFT: {at}, _RIGHT: {at + 1}, _BOTH: {at, at + 1}}.get(hold, set())
        cuts = [0, *(at for at in range(1, len(atoms)) if at not in held), len(atoms)]
        return list(map(slice, cuts, cuts[1:]))


def learn_holds(runs: Mapping[tuple[str, ...], int], forms: Mapping[str, int]) -> dict[str, str]:
    """Learn what marks hold on to, from runs that are given as their tokens, and the counts of all tokens."""
    answers: Counter[tuple[Case, str]] = Counter()
    stopped: Counter[tuple[str, str, str, Case]] = Counter()
    read = Reading()
    for tokens, count in runs.items():
        run, places = read("".join(tokens))
        if is_plain_word(run):
            continue
        texts, cuts = atom_finder()(run), {0, *accumulate(map(len, tokens))}
        held = [(places[at] if places else at) not in cuts for at in accumulate(map(len, texts), initial=0)]
        atoms = list(map(_described, texts))
        for at, case in _cases(atoms):
            answer = HOLDS[held[at] + 2 * held[at + 1]]
            if answer == _LEFT != case.default and _is_stop_or_pause(texts[at]):
                stopped[texts[at - 1], atoms[at - 1].shape, texts[at], case] += count
            elif answer == _RIGHT and atoms[at + 1].shape == "mark":  # which the word before has no part in
                answers[Case((*case.contexts[:2], None, None), case.default), answer] += count
            else:
                answers[case, answer] += count
    return learn_decisions(answers + _without_slips(stopped, forms), least_gains=(3, 3, 2, 1))


def _without_slips(
    stopped: Counter[tuple[str, str, str, Case]], forms: Mapping[str, int]
) -> Counter[tuple[Case, str]]:
    """What is taught by words that keep a stop or comma, given as (word, its shape, the mark, the case).

    Every corpus has some by mistake. So they teach nothing about words at large, and about their shape only
    where they are a habit. Otherwise one speaks for itself alone, if it always or often has the mark.
    """
    shapes: Counter[str] = Counter()
    marked: Counter[tuple[str, str]] = Counter()
    pieces: Counter[str] = Counter()
    for form, count in forms.items() if stopped else ():
        for piece in form.split():
            shapes[_shape(piece) if starts_word(piece) else "mark"] += count
            pieces[piece] += count
    for (_, shape, mark, _), count in stopped.items():
        marked[shape, mark] += count
    answers: Counter[tuple[Case, str]] = Counter()
    for (word, shape, mark, case), count in stopped.items():
        _, by_shape, _, by_word = case.contexts
        is_habit = marked[shape, mark] >= max(2, _HABIT * shapes[shape])
        # New words are like the rare ones, not like Inc. and Corp., so each word speaks once for its shape.
        for_shape = 0 if not is_habit else count if by_word == by_shape else 1
        answers[Case((None, *case.contexts[1:]), case.default), _LEFT] += for_shape
        seen = pieces[word + mark] or count  # runs overlap where a corpus's spacing was guessed
        is_never_bare = not any(pieces[form] for form in (word, word.lower(), word.title()))
        is_usual = seen > 1 and seen * _BARE_FOR_EACH_SLIP > pieces[word]
        if by_word != by_shape and (is_habit or is_never_bare or is_usual):
            answers[Case((None, None, None, by_word), case.default), _LEFT] += count - for_shape
    return +answers
