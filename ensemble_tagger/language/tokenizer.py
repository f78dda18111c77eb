"""Cutting a run, the characters between two spaces, into tokens.

A run is first broken into atoms: stretches of letters and digits, addresses, and single marks. Each mark then
holds on to its left neighbour, its right one, both or neither, by default or as a corpus has shown.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate

import regex

from ensemble_tagger.language.decisions import Case, decide, learn_decisions

NEITHER, LEFT, RIGHT, BOTH = "neither", "left", "right", "both"
APOSTROPHES = frozenset("'’")
HYPHENS = frozenset("-‐‑")
_WITHIN_WORDS = APOSTROPHES | HYPHENS | frozenset("&·׳״")
_WITHIN_NUMBERS = frozenset(".,:/–٫٬")

# U+09F7 is a number to Unicode, but Assamese and Bengali typists use it as a danda.
_LETTER = r"[[\w\p{No}]--[\u09f7\p{Extended_Pictographic}]]"
_ADDRESS = r"""
    (?: (?i: (?:https?|ftp):// | www\. ) | (?<![\w.+-]) [\w.+-]++ @ (?=[\w-]++\.\w) )
    (?: [.,;:!?']*+ (?: (?=[\w/\#%&=+~@$*-])\X | \(\w*+\) ) )++
"""
_ATOM = regex.compile(
    rf"""\p{{Cf}}*+ (?: {_ADDRESS} | (?![0-9\#*]\ufe0f?\u20e3) (?:(?={_LETTER})\X)++ | ([.!?।-])\1++(?![\p{{M}}\u200c\u200d])
    | \X ) (?:(?=\p{{Cf}})\X)*+ | \p{{Cf}}++""",
    regex.VERBOSE | regex.V1,
)
_INVISIBLE = regex.compile(r"\p{Cf}+")
is_plain_word = regex.compile(r"[\p{L}\p{M}\p{Nd}]++").fullmatch
starts_word = regex.compile(rf"\p{{Cf}}*+{_LETTER}", regex.V1).match
graphemes = regex.compile(r"\X").findall
_is_vowelless = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}").fullmatch


def visible(text: str) -> str:
    """The text composed, and without joiners and direction marks, which decide nothing here."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def atoms_of(run: str) -> list[str]:
    return [match[0] for match in _ATOM.finditer(run)]


def shape(atom: str) -> str:
    """A word's kind, for contexts that a corpus has not shown with this very word."""
    if not atom:
        return "edge"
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
    if between_words and (mark in _WITHIN_WORDS or (mark in _WITHIN_NUMBERS and before == after == "number")):
        return BOTH
    if mark in ("#", "@") and before == "edge" and after not in ("edge", "mark", "number"):
        return RIGHT
    if mark != ".":
        return NEITHER
    if between_words:
        space_left_out = (before, after) in (("lower", "capitalised"), ("caseless", "caseless"))
        return NEITHER if space_left_out else BOTH
    return LEFT if before in ("initial", "Dr") or (dotted and before in ("letter", "syllables")) else NEITHER


def _case(atoms: Sequence[str], at: int) -> Case:
    """The question of what the mark at this place holds on to."""
    earlier, left, mark, right = (
        visible(atoms[i]) if 0 <= i < len(atoms) else "" for i in range(at - 2, at + 2)
    )
    before, after, dotted = shape(left), shape(right), earlier == "."
    default = _default_hold(before, mark, after, dotted)
    mark = "'" if mark in APOSTROPHES else mark
    # To a mark that ends a word it is all one whether a space or another mark comes next.
    after = "edge" if after == "mark" and before != "edge" else after
    sides = [kind if kind in ("edge", "mark", "number") else "word" for kind in (before, after)]
    contexts = (
        f"{sides[0]} {mark} {sides[1]} {default}",
        f"{before} {mark} {after} {dotted}",
        f"{sides[0]} {mark} ={right.lower()}" if sides[1] == "word" else f"{before} {mark} {after} {dotted}",
        f"={left.lower()} {mark} {sides[1]}" if sides[0] == "word" else f"{before} {mark} {after} {dotted}",
    )
    return Case(contexts, default)


def _merge_listed(atoms: list[str], is_listed: Callable[[str], bool]) -> list[str]:
    """Make one atom of an abbreviation or contraction that only marks surround."""
    words = [at for at, atom in enumerate(atoms) if starts_word(atom)]
    if words:
        first, last = words[0], words[-1]
        for start, end in ((first, last + 2), (first - 1, last + 1), (first, last + 1)):
            if start >= 0 and is_listed(form := "".join(atoms[start:end])):
                return [*atoms[:start], form, *atoms[end:]]
    return atoms


def cut_run(run: str, holds: Mapping[str, str], is_listed: Callable[[str], bool]) -> list[str]:
    """The tokens of a run; joined, they are the run."""
    if is_plain_word(run):
        return [run]
    atoms = _merge_listed(atoms_of(run), is_listed)
    hold = [
        NEITHER if starts_word(atom) else decide(holds, _case(atoms, at)) for at, atom in enumerate(atoms)
    ]
    tokens = [[atoms[0]]]
    for at in range(1, len(atoms)):
        if hold[at - 1] in (RIGHT, BOTH) or hold[at] in (LEFT, BOTH):
            tokens[-1].append(atoms[at])
        else:
            tokens.append([atoms[at]])
    return ["".join(token) for token in tokens]


def learn_holds(runs: Iterable[tuple[str, ...]]) -> dict[str, str]:
    """Learn what marks hold on to, from runs that are given as their tokens."""
    answers: Counter[tuple[Case, str]] = Counter()
    for tokens, count in Counter(runs).items():
        run = "".join(tokens)
        if is_plain_word(run):
            continue
        cuts = {0, *accumulate(map(len, tokens))}
        atoms = atoms_of(run)
        for at, (atom, end) in enumerate(zip(atoms, accumulate(map(len, atoms)), strict=True)):
            if not starts_word(atom):
                left, right = end - len(atom) not in cuts, end not in cuts
                answers[_case(atoms, at), (NEITHER, LEFT, RIGHT, BOTH)[left + 2 * right]] += count
    return learn_decisions(answers, least_gains=(3, 3, 2, 1))
