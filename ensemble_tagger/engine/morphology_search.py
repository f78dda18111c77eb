"""The analyser's kernel: takes affixes off a word in every way that the language allows.

The search is breadth first. A step is what is left of the word after some affixes, with the set of
tags that this rest must have for those affixes to attach.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger import limits
from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import TEXT_BASE, combine, find, text_key
from ensemble_tagger.engine.morphology_tables import (
    ATTACHMENT,
    KEEPS_TAG,
    LISTED_ONLY,
    REPLACED_START,
    REPLACED_STOP,
    RESULT,
)
from ensemble_tagger.language.morphology import Side
from ensemble_tagger.language.rules import SOURCES

OPTIONS = 8
NO_TAG = -1
CORPUS, LEXICON, PATTERN, COMPOUND, GUESS = range(len(SOURCES))

# Columns of a step. `_WORD_TAG` is set by the outermost affix that does not keep the tag.
PARENT, AFFIX, LENGTH, _DEPTH, _WORD_TAG, _TAKEN_OFF, _LISTED_ONLY = range(7)
# Columns of an analysis.
STEP, STEM_TAG, TAG = range(3)

_MAX_STEPS = 256
_MAX_ANALYSES = 64
_MAX_AFFIXES = 8
_MAX_LENGTH = limits.MAX_ANALYSED_LENGTH
_SUFFIX, _PREFIX, _FIRST_PART = map(int, Side)


@inlined
def has_bit(rows: Keys, row: int, bit: int) -> bool:
    return bool(rows[row, bit >> 6] >> np.uint64(bit & 63) & np.uint64(1))


@kernel
def search(
    chars: NDArray[np.uint32],
    starts: Ints,
    stem_slots: Keys,
    stem_starts: Ints,
    stem_tags: Ints,
    path_slots: Keys,
    path_starts: Ints,
    path_affixes: Ints,
    affixes: Ints,
    replaced: NDArray[np.uint32],
    bases: Keys,
    guess: Ints,
    classes: Keys,
    shortest_stem: int,
) -> tuple[Ints, Ints, Keys, Ints, Ints, NDArray[np.uint32]]:
    """Each word's options, source and keys; then the analyses, steps and step texts of the last word."""
    words = len(starts) - 1
    options = np.full((words, OPTIONS), NO_TAG, np.int32)
    sources = np.full(words, GUESS, np.int32)
    keys = np.zeros((words, 4), np.uint64)
    steps = np.empty((_MAX_STEPS, 7), np.int32)
    texts = np.empty((_MAX_STEPS, _MAX_LENGTH), np.uint32)
    text_keys = np.empty(_MAX_STEPS, np.uint64)
    wanted = np.empty((_MAX_STEPS, bases.shape[1]), np.uint64)
    analyses = np.empty((_MAX_ANALYSES + 1, 3), np.int32)
    steps[0, :] = 0
    steps[0, _WORD_TAG] = KEEPS_TAG
    for part in range(bases.shape[1]):
        wanted[0, part] = bases[len(bases) - 1, part]
    found = 0
    for word in range(words):
        start, stop = starts[word], starts[word + 1] - 1
        steps[0, LENGTH] = stop - start if stop - start <= _MAX_LENGTH else 0
        for letter in range(steps[0, LENGTH]):
            texts[0, letter] = chars[start + letter]
        text_keys[0] = text_key(chars, start, stop)
        made, looked_up, found = 1, 0, 0

        for source in (LEXICON, COMPOUND):
            step = 0
            while step < made:
                length = steps[step, LENGTH]
                for side in range(
                    _SUFFIX if source == LEXICON else _FIRST_PART, _FIRST_PART + (source == COMPOUND)
                ):
                    path = np.uint64(side + 1)
                    for taken in range(length + 1 if steps[step, _DEPTH] < _MAX_AFFIXES else 0):
                        if taken:
                            letter = length - taken if side == _SUFFIX else taken - 1
                            path = path * TEXT_BASE + np.uint64(texts[step, letter])
                        row = find(path_slots, path)
                        if row == 0:
                            break
                        for entry in range(path_starts[row], path_starts[row + 1]):
                            affix = path_affixes[entry]
                            if made < _MAX_STEPS and _attaches(affixes, affix, bases, wanted, step, made):
                                rest = (
                                    length
                                    - taken
                                    + affixes[affix, REPLACED_STOP]
                                    - affixes[affix, REPLACED_START]
                                )
                                if (shortest_stem if side == _FIRST_PART else 1) <= rest <= _MAX_LENGTH:
                                    _record(steps, step, made, affixes, affix, taken, rest)
                                    text_keys[made] = _undo(
                                        texts, step, made, length, taken, side, affixes, affix, replaced
                                    )
                                    made += 1
                step += 1
            for step in range(looked_up, made):
                row = find(stem_slots, text_keys[step])
                for entry in range(stem_starts[row], stem_starts[row + 1]):
                    if has_bit(wanted, step, stem_tags[entry]):
                        found = _add(analyses, found, found, steps, step, stem_tags[entry])
            looked_up = made
            if found:
                sources[word] = source
                break

        for step in range(0 if found else made):
            if step == 0 or (not steps[step, _LISTED_ONLY] and steps[step, LENGTH] >= shortest_stem):
                rank = 0
                while rank < found and steps[analyses[rank, STEP], _TAKEN_OFF] >= steps[step, _TAKEN_OFF]:
                    rank += 1
                for tag in guess:
                    if rank < _MAX_ANALYSES and has_bit(wanted, step, tag):
                        found = _add(analyses, found, rank, steps, step, tag)
                        rank += 1

        if found:
            keys[word, 0] = combine(_list_options(analyses, found, classes, options, word), sources[word])
            keys[word, 1] = classes[analyses[0, TAG]]
            step = analyses[0, STEP]
            keys[word, 2] = combine(analyses[0, TAG], 0)
            keys[word, 3] = text_keys[step]
            while step:
                keys[word, 2] = combine(keys[word, 2], affixes[steps[step, AFFIX], ATTACHMENT])
                step = steps[step, PARENT]
    return options, sources, keys, analyses[:found], steps, texts


@inlined
def _attaches(affixes: Ints, affix: int, bases: Keys, wanted: Keys, step: int, child: int) -> bool:
    """Whether an affix can give a step a tag that it wants; if so, sets what the base must be."""
    attachment, result = affixes[affix, ATTACHMENT], affixes[affix, RESULT]
    if result != KEEPS_TAG and not has_bit(wanted, step, result):
        return False
    anything = np.uint64(0)
    for part in range(wanted.shape[1]):
        wanted[child, part] = bases[attachment, part] & (
            wanted[step, part] if result == KEEPS_TAG else ~np.uint64(0)
        )
        anything |= wanted[child, part]
    return bool(anything)


@inlined
def _record(steps: Ints, step: int, child: int, affixes: Ints, affix: int, taken: int, rest: int) -> None:
    outer_tag = steps[step, _WORD_TAG]
    steps[child, PARENT] = step
    steps[child, AFFIX] = affix
    steps[child, LENGTH] = rest
    steps[child, _DEPTH] = steps[step, _DEPTH] + 1
    steps[child, _WORD_TAG] = affixes[affix, RESULT] if outer_tag == KEEPS_TAG else outer_tag
    steps[child, _TAKEN_OFF] = steps[step, _TAKEN_OFF] + taken
    steps[child, _LISTED_ONLY] = steps[step, _LISTED_ONLY] | affixes[affix, LISTED_ONLY]


@inlined
def _undo(
    texts: NDArray[np.uint32],
    step: int,
    child: int,
    length: int,
    taken: int,
    side: int,
    affixes: Ints,
    affix: int,
    replaced: NDArray[np.uint32],
) -> np.uint64:
    """Spell the base, which is the step's text with the letters that the affix replaced, and give its key."""
    first, restored = (
        affixes[affix, REPLACED_START],
        affixes[affix, REPLACED_STOP] - affixes[affix, REPLACED_START],
    )
    kept = length - taken
    kept_from, kept_to, restored_to = (0, 0, kept) if side == _SUFFIX else (taken, restored, 0)
    for letter in range(kept):
        texts[child, kept_to + letter] = texts[step, kept_from + letter]
    for letter in range(restored):
        texts[child, restored_to + letter] = replaced[first + letter]
    key = np.uint64(0)
    for letter in range(kept + restored):
        key = key * TEXT_BASE + np.uint64(texts[child, letter])
    return key


@inlined
def _add(analyses: Ints, found: int, rank: int, steps: Ints, step: int, stem_tag: int) -> int:
    """Insert an analysis at a rank, and give their new number."""
    for later in range(found, rank, -1):
        for column in range(3):
            analyses[later, column] = analyses[later - 1, column]
    analyses[rank, STEP] = step
    analyses[rank, STEM_TAG] = stem_tag
    analyses[rank, TAG] = stem_tag if steps[step, _WORD_TAG] == KEEPS_TAG else steps[step, _WORD_TAG]
    return min(found + 1, _MAX_ANALYSES)


@inlined
def _list_options(analyses: Ints, found: int, classes: Keys, options: Ints, word: int) -> np.uint64:
    """List the analyses' distinct tags, and give a key for the set of their classes."""
    listed, key = 0, np.uint64(0)
    for analysis in range(found):
        tag = analyses[analysis, TAG]
        new_tag = new_class = True
        for option in range(listed):
            new_tag &= options[word, option] != tag
            new_class &= classes[options[word, option]] != classes[tag]
        if new_tag and listed < OPTIONS:
            options[word, listed] = tag
            listed += 1
            if new_class:
                key += combine(classes[tag], 0)
    return key
