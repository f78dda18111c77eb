"""The analyser's kernel: takes affixes off a word in every way that the language allows.

The search is breadth first. A step is what is left of the word after some affixes, with the set of
tags that this rest must have for those affixes to attach.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger import limits
from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import TEXT_BASE, combine, find, text_key
from ensemble_tagger.engine.morphology.tables import KEEPS_TAG, SPARE_LETTERS, Records
from ensemble_tagger.language.plugin.morphology import Side
from ensemble_tagger.language.plugin.rules import SOURCES

Letters = NDArray[np.uint32]

OPTIONS = 8
NO_TAG = PENDING = -1
CORPUS, LEXICON, PATTERN, COMPOUND, GUESS = range(len(SOURCES))
STEP, STEM_TAG, TAG = range(3)  # the columns of an analysis

# A step's `tag` is the whole word's, which the outermost affix that does not keep the tag has set.
_STEP = np.dtype(
    [
        *((name, np.uint64) for name in ("key", "summary")),
        *((name, np.uint32) for name in ("parent", "affix")),
        *((name, np.int32) for name in ("length", "depth", "tag", "taken_off", "listed_only")),
    ],
    align=True,
)
_MAX_STEPS = 256
_MAX_ANALYSES = 64
_MAX_AFFIXES = 8
_USUAL_LENGTH = 16
_MAX_LENGTH = limits.MAX_ANALYSED_LENGTH
_POWERS = TEXT_BASE ** np.arange(_MAX_LENGTH + 1, dtype=np.uint64)
_SUFFIX, _PREFIX, _FIRST_PART = map(int, Side)


@inlined
def _has_bit(rows: Keys, row: int, bit: int) -> bool:
    return bool(rows[row, bit >> 6] >> np.uint64(bit & 63) & np.uint64(1))


@kernel
def search(
    chars: Letters,
    starts: Ints,
    options: Ints,
    sources: Ints,
    keys: Keys,
    stem_slots: Keys,
    stem_starts: Ints,
    stem_tags: Ints,
    path_slots: Keys,
    path_summaries: Keys,
    path_starts: Ints,
    path_affixes: Ints,
    path_results: Keys,
    affixes: Records,
    replaced: Letters,
    bases: Keys,
    guess: Ints,
    classes: Keys,
    shortest_stem: int,
) -> tuple[Ints, Records, Letters]:
    """Fill in the rows whose source is `PENDING`. Returns the last such word's analyses, steps and texts."""
    steps = np.zeros(_MAX_STEPS + 1, _STEP)
    texts = np.empty((_MAX_STEPS, _MAX_LENGTH), np.uint32)
    wanted = np.empty((_MAX_STEPS, bases.shape[1]), np.uint64)
    analyses = np.empty((_MAX_ANALYSES + 1, 3), np.int32)
    paths = path_slots, path_summaries, path_starts, path_affixes, path_results
    has_prefixes = path_summaries[_PREFIX + 1] != 0
    whole, found, guessable = steps[0], 0, np.uint64(0)
    whole["tag"] = KEEPS_TAG
    for part in range(bases.shape[1]):
        wanted[0, part] = bases[len(bases) - 1, part]
        whole["summary"] |= wanted[0, part]
    for tag in guess:
        guessable |= np.uint64(1) << np.uint64(tag & 63)

    for word in range(len(sources)):
        if sources[word] != PENDING:
            continue
        start, stop = starts[word], starts[word + 1] - 1
        whole["length"] = stop - start if stop - start <= _MAX_LENGTH else 0
        whole["key"] = text_key(chars, start, stop)
        for letter in range(whole["length"]):
            texts[0, letter] = chars[start + letter]
        step, queued, found, source, split = 0, 1, 0, LEXICON, 0
        while step < queued:
            if step == 0 or _take_off(steps, step, texts, wanted, affixes, replaced, bases, shortest_stem):
                row = find(stem_slots, steps[step]["key"])
                for entry in range(stem_starts[row], stem_starts[row + 1]):
                    if _has_bit(wanted, step, stem_tags[entry]):
                        found = _add(analyses, found, found, steps, step, stem_tags[entry])
                if source == LEXICON:
                    queued = _queue(steps, step, queued, texts, _SUFFIX, paths)
                    if has_prefixes:
                        queued = _queue(steps, step, queued, texts, _PREFIX, paths)
            step += 1
            while step == queued > split and (source == COMPOUND or not found):
                source, queued = COMPOUND, _queue(steps, split, queued, texts, _FIRST_PART, paths)
                split += 1

        sources[word] = source if found else GUESS
        if not found:
            for step in range(queued):
                if steps[step]["summary"] & guessable and _may_guess(steps, step, shortest_stem):
                    found = _add_guesses(analyses, found, steps, step, wanted, guess)
        if found:
            step = analyses[0, STEP]
            keys[word, 0] = combine(_list_options(analyses, found, classes, options, word), sources[word])
            keys[word, 1] = classes[analyses[0, TAG]]
            keys[word, 2] = combine(analyses[0, TAG], 0)
            keys[word, 3] = steps[step]["key"]
            while step:
                keys[word, 2] = combine(keys[word, 2], affixes[steps[step]["affix"]]["attachment"])
                step = int(steps[step]["parent"])
    return analyses[:found], steps, texts


@inlined
def _queue(
    steps: Records,
    step: int,
    queued: int,
    texts: Letters,
    side: int,
    paths: tuple[Keys, Keys, Ints, Ints, Keys],
) -> int:
    """Queue a step for each affix that this one may have on one side, and give the queue's new length."""
    slots, summaries, starts, affixes, results = paths
    length, summary = steps[step]["length"], steps[step]["summary"]
    path, last_row = np.uint64(side + 1), side + 1
    for taken in range(length):
        letter = length - 1 - taken if side == _SUFFIX else taken
        path = path * TEXT_BASE + np.uint64(texts[np.uint64(step), np.uint64(letter)])
        row = find(slots, path)
        if not summaries[np.uint64(row)] & summary:
            break
        last_row = row
    for entry in range(starts[last_row], starts[last_row + 1] if steps[step]["depth"] < _MAX_AFFIXES else 0):
        # Written either way and kept by counting it, as a branch here is too hard to predict.
        steps[np.uint64(queued)]["parent"] = step
        steps[np.uint64(queued)]["affix"] = affixes[np.uint64(entry)]
        queued += (results[np.uint64(entry)] & summary != 0) & (queued < _MAX_STEPS)
    return queued


@inlined
def _take_off(
    steps: Records,
    step: int,
    texts: Letters,
    wanted: Keys,
    affixes: Records,
    replaced: Letters,
    bases: Keys,
    shortest_stem: int,
) -> bool:
    """Fill in a queued step from its parent and affix; False, with an empty summary, if it is impossible."""
    new = steps[step]
    parent, affix = steps[new["parent"]], affixes[new["affix"]]
    kept, restored = parent["length"] - affix["length"], affix["replaced_length"]
    keeps_tag = affix["result"] == KEEPS_TAG
    new["summary"], new["length"] = 0, 0
    if not (shortest_stem if affix["side"] == _FIRST_PART else 1) <= kept + restored <= _MAX_LENGTH:
        return False
    if not keeps_tag | _has_bit(wanted, new["parent"], max(affix["result"], 0)):
        return False
    for part in range(wanted.shape[1]):
        narrowed = wanted[new["parent"], part] if keeps_tag else ~np.uint64(0)
        wanted[step, part] = bases[affix["attachment"], part] & narrowed
        new["summary"] |= wanted[step, part]
    new["length"], new["depth"] = kept + restored, parent["depth"] + 1
    new["tag"] = affix["result"] if parent["tag"] == KEEPS_TAG else parent["tag"]
    new["taken_off"] = parent["taken_off"] + affix["length"]
    new["listed_only"] = parent["listed_only"] | affix["listed_only"]
    is_suffix = affix["side"] == _SUFFIX
    new["key"] = parent["key"] * affix["scale"] + affix["shift"] * _POWERS[0 if is_suffix else kept]
    kept_from, kept_to, restored_to = (
        (0, 0, kept) if is_suffix else (np.int64(affix["length"]), np.int64(restored), 0)
    )
    if is_suffix and kept <= _USUAL_LENGTH and restored <= SPARE_LETTERS:
        # Copying too much is quicker, as the end of a loop of varying length is hard to predict.
        parent_row, first = np.uint64(new["parent"]), np.uint64(affix["replaced_start"])
        for letter in range(_USUAL_LENGTH):
            texts[np.uint64(step), letter] = texts[parent_row, letter]
        for letter in range(SPARE_LETTERS):
            texts[np.uint64(step), np.uint64(kept + letter)] = replaced[first + np.uint64(letter)]
        return True
    for letter in range(kept):
        texts[step, np.uint64(kept_to + letter)] = texts[new["parent"], np.uint64(kept_from + letter)]
    for letter in range(restored):
        texts[step, np.uint64(restored_to + letter)] = replaced[np.uint64(affix["replaced_start"] + letter)]
    return True


@inlined
def _may_guess(steps: Records, step: int, shortest_stem: int) -> bool:
    return step == 0 or (not steps[step]["listed_only"] and steps[step]["length"] >= shortest_stem)


@inlined
def _add_guesses(analyses: Ints, found: int, steps: Records, step: int, wanted: Keys, guess: Ints) -> int:
    """The more letters its affixes account for, the higher a guess ranks."""
    rank = 0
    while rank < found and steps[analyses[rank, STEP]]["taken_off"] >= steps[step]["taken_off"]:
        rank += 1
    for tag in guess:
        if rank < _MAX_ANALYSES and _has_bit(wanted, step, tag):
            found = _add(analyses, found, rank, steps, step, tag)
            rank += 1
    return found


@inlined
def _add(analyses: Ints, found: int, rank: int, steps: Records, step: int, stem_tag: int) -> int:
    """Insert an analysis at a rank, and give their new number."""
    for later in range(found, rank, -1):
        for column in range(3):
            analyses[later, column] = analyses[later - 1, column]
    analyses[rank, STEP] = step
    analyses[rank, STEM_TAG] = stem_tag
    analyses[rank, TAG] = stem_tag if steps[step]["tag"] == KEEPS_TAG else steps[step]["tag"]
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
