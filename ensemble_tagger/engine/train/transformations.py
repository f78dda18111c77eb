"""Transformation-based learning with running counts: a rule that is applied updates only its surroundings.

A rule changes a tag only to another of the word's options. So the words that have one option, which are
most, are never counted, and a word is changed at most once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import combine
from ensemble_tagger.engine.morphology.search import NO_TAG

MAX_SLOTS = 3
REACH = 3  # of any template
# A template's slots are (column, first offset, last offset). The column is of `features`, or one of these.
TAG_COLUMN, UNUSED = -1, -2
# Columns of a rule. Its values follow, one a slot; a slot of tags has `EDGE_VALUE` beyond the sentence.
TEMPLATE, FROM, TO, GOOD, BAD, VALUES = range(6)
EDGE_VALUE, NO_VALUE = -2, -1

_TAG_RANGE = 2**16  # above any tag's number, so that a tag and another number make one
_LISTED = 2  # the column of `counts` after good and bad


@kernel
def learn_rules(
    features: Ints,
    ids: Ints,
    sentence_of: Ints,
    options: Ints,
    gold: Ints,
    templates: Ints,
    max_rules: int,
    min_score: int,
    harm: float,
    capacity: int,
) -> tuple[Ints, bool]:
    """The rules in order, and False if `capacity` counters (a power of 2) were too few to finish.

    A rule scores the errors that it mends, less `harm` for each that it makes.
    """
    tokens = len(ids)
    tags = np.empty(tokens, np.int32)
    is_open = np.empty(tokens, np.bool_)
    for at, word in enumerate(ids):
        tags[at], is_open[at] = options[word, 0], options[word, 1] != NO_TAG
    open_tokens: NDArray[Any] = np.nonzero(is_open)[0]
    keys = np.zeros(capacity, np.uint64)
    counts = np.zeros((capacity, 3), np.int32)
    candidates = np.empty((capacity // 4, VALUES + MAX_SLOTS), np.int32)  # GOOD has the counter's slot
    sizes = np.zeros(2, np.int64)
    corpus = features, ids, sentence_of, tags
    tallies = keys, counts, candidates, sizes
    rules = np.empty((min(max_rules, tokens), VALUES + MAX_SLOTS), np.int32)
    room = _count(open_tokens, 1, corpus, options, gold, templates, min_score, tallies)
    changed, around = np.empty(tokens, np.int64), np.empty(tokens + 1, np.int64)
    for learned in range(len(rules)):
        best, best_score = -1, min_score - 1e-6
        for candidate in range(sizes[1]):
            slot = candidates[candidate, GOOD]
            score = counts[slot, 0] - harm * counts[slot, 1]
            if score > best_score:
                best, best_score = candidate, score
        if best < 0 or not room:
            return rules[:learned], room
        for column in range(rules.shape[1]):
            rules[learned, column] = candidates[best, column]
        slot = candidates[best, GOOD]
        rules[learned, GOOD], rules[learned, BAD] = counts[slot, 0], counts[slot, 1]

        changes = affected = next_token = 0
        for token in open_tokens:
            if tags[token] == rules[learned, FROM] and is_open[token]:  # noqa: SIM102 (the cheap test first)
                if _applies(rules, learned, token, corpus, options, templates):
                    changed[changes] = token
                    changes += 1
                    for near in range(max(next_token, token - REACH), min(tokens, token + REACH + 1)):
                        around[affected] = near
                        affected += is_open[near]
                    next_token = token + REACH + 1
        _count(around[:affected], -1, corpus, options, gold, templates, min_score, tallies)
        for token in changed[:changes]:
            tags[token], is_open[token] = rules[learned, TO], False
        room = _count(around[:affected], 1, corpus, options, gold, templates, min_score, tallies)
    return rules, room


Corpus = tuple[Ints, Ints, Ints, Ints]


@inlined
def _value(
    features: Ints, ids: Ints, sentence_of: Ints, tags: Ints, column: int, token: int, offset: int
) -> int:
    near = token + offset
    if column == UNUSED:
        return 0
    if near < 0 or near >= len(ids) or sentence_of[near] != sentence_of[token]:
        return EDGE_VALUE if column == TAG_COLUMN else NO_VALUE
    return int(tags[near] if column == TAG_COLUMN else features[ids[near], column])


@inlined
def _applies(rules: Ints, rule: int, token: int, corpus: Corpus, options: Ints, templates: Ints) -> bool:
    features, ids, sentence_of, tags = corpus
    template = rules[rule, TEMPLATE]
    for slot in range(MAX_SLOTS):
        is_met = False
        for offset in range(templates[template, slot, 1], templates[template, slot, 2] + 1):
            value = _value(features, ids, sentence_of, tags, templates[template, slot, 0], token, offset)
            is_met |= value == rules[rule, VALUES + slot]
        if not is_met:
            return False
    is_met = False
    for option in range(options.shape[1]):
        is_met |= options[ids[token], option] == rules[rule, TO]
    return is_met


@kernel
def _count(
    tokens: NDArray[np.int64],
    step: int,
    corpus: Corpus,
    options: Ints,
    gold: Ints,
    templates: Ints,
    min_score: int,
    tallies: tuple[Keys, Ints, Ints, NDArray[np.int64]],
) -> bool:
    """Add `step` to the counts of every rule that would mend or spoil one of the tokens."""
    features, ids, sentence_of, tags = corpus
    keys, counts, candidates, sizes = tallies
    mask = np.uint64(len(keys) - 1)
    for token in tokens:
        tag, word = tags[token], ids[token]
        if gold[token] == NO_TAG or tag != options[word, 0]:
            continue
        is_right = np.int64(tag == gold[token])
        for template in range(len(templates)):
            first = _value(
                features, ids, sentence_of, tags, templates[template, 0, 0], token, templates[template, 0, 1]
            )
            second = _value(
                features, ids, sentence_of, tags, templates[template, 1, 0], token, templates[template, 1, 1]
            )
            if first == NO_VALUE or second == NO_VALUE:
                continue
            context = combine(combine(template * _TAG_RANGE + tag, first + 2), second + 2)
            column, nearest = (
                templates[template, 2, 0],
                templates[template, 2, 1],
            )  # only this slot may be a range
            for offset in range(nearest, templates[template, 2, 2] + 1):
                third = _value(features, ids, sentence_of, tags, column, token, offset)
                repeated = third == NO_VALUE
                for earlier in range(nearest, offset):
                    repeated |= third == _value(features, ids, sentence_of, tags, column, token, earlier)
                for option in range(1, 0 if repeated else options.shape[1]):
                    result = options[word, option]
                    if result == NO_TAG:
                        break
                    if not is_right and result != gold[token]:
                        continue
                    key = combine(context, (third + 2) * _TAG_RANGE + result) | np.uint64(1) << np.uint64(63)
                    slot = key & mask
                    while keys[slot] != key and keys[slot] != 0:
                        slot = (slot + np.uint64(1)) & mask
                    sizes[0] += keys[slot] == 0
                    keys[slot] = key
                    counts[slot, is_right] += step
                    if counts[slot, 0] >= min_score and not counts[slot, _LISTED]:
                        counts[slot, _LISTED] = 1
                        candidates[sizes[1], TEMPLATE] = template
                        candidates[sizes[1], FROM] = tag
                        candidates[sizes[1], TO] = result
                        candidates[sizes[1], GOOD] = slot
                        candidates[sizes[1], VALUES] = first
                        candidates[sizes[1], VALUES + 1] = second
                        candidates[sizes[1], VALUES + 2] = third
                        sizes[1] += 1
                    if sizes[0] > len(keys) * 0.75 or sizes[1] == len(candidates):
                        return False
    return True
