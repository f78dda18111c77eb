"""The kernel that applies rules, whoever wrote or learned them. It tests 64 tokens at a time."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    Columns,
    lane_sum,
    list_above,
    load,
    normalise_row,
    pick,
    row_max,
    store,
)
from ensemble_tagger.engine.morphology.search import NO_TAG, OPTIONS
from ensemble_tagger.engine.rules.index import (
    AMBIGUOUS,
    EDGE,
    FIRST_TAG,
    Choices,
    IndexLayout,
    build_index,
    set_bit,
)

# Columns of a step. It changes tags to RESULT or, if that is NO_TAG, multiplies the options' weights by
# row FACTORS. Tags follow the new weights once a step SETTLES.
FIRST_CONDITION, LAST_CONDITION, RESULT, FACTORS, SETTLES = range(5)
# Columns of a condition: it asks for a bit in one of a run of index rows, at one of a range of offsets.
FIRST_ROW, LAST_ROW, FIRST_OFFSET, LAST_OFFSET, NEGATED, OR_START, OR_END = range(7)

_MATCHES, _UNION, _IS_MET, _UNSETTLED = range(4)  # rows of bits to work in

_CHANGE_TRUST = 0.7
_LEAST_SHARE = 0.002  # what is left to an option that a rule removed


class Program(NamedTuple):
    """Rules as tables, with the columns named above."""

    steps: Ints
    conditions: Ints
    condition_rows: Ints  # rows of the index, in runs from a condition's FIRST_ROW to its LAST_ROW
    factors: Floats  # one for each tag
    layout: IndexLayout


@kernel
def apply_rules(
    program: Program, ids: Ints, offsets: Ints, choices: Choices, facts: Keys, allowed: Flags, fired: Flags
) -> tuple[Ints, Floats]:
    """Each token's tag, and the weights of its options: all 0 if a rule changed the tag.

    `ids` and `offsets` are a batch's, and `facts` has `word_facts` for each of its types. Unless they are
    empty, `allowed` limits changes, and `fired[step, token]` records what had an effect.
    """
    steps, conditions, condition_rows, factors, layout = program
    rows, options, first_weights = choices
    index, used, token_at = build_index(ids, offsets, choices, facts, layout)
    tags = np.empty(len(ids), np.int32)
    weights = np.empty((len(ids), OPTIONS), np.float32)
    for token in range(len(ids)):
        tags[token] = options[rows[token], 0]
        store(weights, token, 0, load(first_weights, rows[token], 0))
    blocks = index.shape[1]
    work = np.zeros((4, blocks), np.uint64)
    scaled = np.empty((1, OPTIONS), np.float32)
    first_option = FIRST_TAG + layout.tag_count

    for step in range(len(steps)):
        result = steps[step, RESULT]
        if _match(index, used, steps, step, conditions, condition_rows, work):
            for block in range(1, blocks - 1):
                bits = work[_MATCHES, block]
                while bits:
                    place = block * 64 + int(np.int64(trailing_zeros(bits)))
                    bits &= bits - np.uint64(1)
                    token = token_at[place]
                    row = rows[token]
                    if result != NO_TAG:
                        if len(allowed) and not allowed[token, result]:
                            continue
                        effect = tags[token] != result
                        set_bit(index, first_option + tags[token], place, False)
                        _retag(index, used, tags, token, place, result)
                        scaled[0, :] = 0
                    else:
                        effect = False
                        for option in range(OPTIONS):
                            factor = factors[steps[step, FACTORS], max(options[row, option], 0)]
                            scaled[0, option] = weights[token, option] * factor
                            effect |= scaled[0, option] != weights[token, option]
                        if not (effect and lane_sum(load(scaled, 0, 0)) > 0):
                            continue
                        normalise_row(scaled, 0)
                        set_bit(work, _UNSETTLED, place, True)
                    left = 0
                    for option in range(OPTIONS):
                        left += scaled[0, option] > 0
                        if scaled[0, option] == 0 and weights[token, option] > 0:
                            set_bit(index, first_option + options[row, option], place, False)
                    store(weights, token, 0, load(scaled, 0, 0))
                    set_bit(index, AMBIGUOUS, place, left > 1)
                    if result != NO_TAG:
                        set_bit(index, first_option + result, place, True)
                        used[first_option + result] = True
                    if len(fired):
                        fired[step, token] = effect
        for block in range(1, blocks - 1 if steps[step, SETTLES] else 0):
            bits, work[_UNSETTLED, block] = work[_UNSETTLED, block], 0
            while bits:
                place = block * 64 + int(np.int64(trailing_zeros(bits)))
                bits &= bits - np.uint64(1)
                token, best = token_at[place], 0
                for option in range(1, OPTIONS):
                    best = option if weights[token, option] > weights[token, best] else best
                _retag(index, used, tags, token, place, options[rows[token], best])
    return tags, weights


@inlined
def _retag(index: Keys, used: Flags, tags: Ints, token: int, place: int, tag: int) -> None:
    set_bit(index, FIRST_TAG + tags[token], place, False)
    set_bit(index, FIRST_TAG + tag, place, True)
    used[FIRST_TAG + tag] = True
    tags[token] = tag


@inlined
def _match(
    index: Keys,
    used: Flags,
    steps: Ints,
    step: int,
    conditions: Ints,
    condition_rows: Ints,
    work: Keys,
) -> bool:
    """Mark the places where all of a step's conditions are met, and say whether there are any."""
    blocks = index.shape[1]
    for block in range(blocks):
        work[_MATCHES, block] = ~np.uint64(0)
    for condition in range(steps[step, FIRST_CONDITION], steps[step, LAST_CONDITION]):
        negated = conditions[condition, NEGATED]
        possible = negated | conditions[condition, OR_START] | conditions[condition, OR_END]
        for block in range(blocks):
            work[_UNION, block] = 0
        for entry in range(conditions[condition, FIRST_ROW], conditions[condition, LAST_ROW]):
            row = condition_rows[entry]
            if used[row]:
                possible = 1
                for block in range(blocks):
                    work[_UNION, block] |= index[row, block]
        if not possible:
            return False
        for block in range(blocks):
            work[_IS_MET, block] = 0
        for offset in range(conditions[condition, FIRST_OFFSET], conditions[condition, LAST_OFFSET] + 1):
            edge_counts = offset != 0 and conditions[condition, OR_START if offset < 0 else OR_END] != 0
            edges = ~np.uint64(0) if edge_counts else np.uint64(0)
            behind, shift = np.int64(offset < 0), np.uint64(offset & 63)
            for block in range(blocks - 2):
                at = np.uint64(block + 1 - behind)
                low = work[_UNION, at] | index[EDGE, at] & edges
                high = work[_UNION, at + np.uint64(1)] | index[EDGE, at + np.uint64(1)] & edges
                work[_IS_MET, block + 1] |= low >> shift | high << np.uint64(1) << np.uint64(63) - shift
        flip = ~np.uint64(0) if negated else np.uint64(0)
        anywhere = np.uint64(0)
        for block in range(blocks):
            work[_MATCHES, block] &= work[_IS_MET, block] ^ flip
            anywhere |= work[_MATCHES, block]
        if not anywhere:
            return False
    return True


@kernel
def likeliest_options(probabilities: Floats, least_odds: float) -> tuple[Ints, Floats]:
    """The tags of each row that are over `least_odds` times as likely as its best, likeliest first."""
    options = np.full((len(probabilities), OPTIONS), NO_TAG, np.int32)
    weights = np.zeros((len(probabilities), OPTIONS), np.float32)
    plausible = np.empty(probabilities.shape[1] + LANES, np.int32)
    for row in range(len(probabilities)):
        least = max(row_max(probabilities, row) * np.float32(least_odds), np.float32(1e-30))
        options[row, 0] = listed = 0
        for entry in range(list_above(probabilities, row, least, plausible, 0)):
            tag = plausible[entry]
            weight = probabilities[row, tag]
            if weight > weights[row, OPTIONS - 1]:
                rank = min(listed, OPTIONS - 1)
                listed += 1
                while rank and weights[row, rank - 1] < weight:
                    options[row, rank], weights[row, rank] = options[row, rank - 1], weights[row, rank - 1]
                    rank -= 1
                options[row, rank], weights[row, rank] = tag, weight
    return options, weights


@kernel
def revised_probabilities(
    probabilities: Floats,
    rows: Ints,
    options: Ints,
    first_weights: Floats,
    tags: Ints,
    weights: Floats,
    columns: Columns,
) -> Floats:
    """Each token's first probabilities, with its options' share divided as the rules left it."""
    width = probabilities.shape[1]
    if columns is not None:
        width = columns.shape[1]
    revised = np.empty((len(rows), width), np.float32)
    for token in range(len(rows)):
        row, total = rows[token], lane_sum(load(weights, token, 0))
        kept = np.float32(1 if total > 0 else 1 - _CHANGE_TRUST)
        for lane in range(0, width, LANES):
            store(revised, token, lane, pick(probabilities, row, columns, token, lane) * kept)
        if columns is not None:
            for place in range(1, width):
                revised[token, place] *= columns[token, place] != columns[token, 0]
        if total == 0:
            changed = kept * probabilities[row, tags[token]] + _CHANGE_TRUST
            _set_share(revised, token, tags[token], changed, columns)
        elif first_weights[row, 1] > 0:
            share = lane_sum(load(first_weights, row, 0))
            for option in range(OPTIONS):
                if options[row, option] != NO_TAG:
                    part = max(weights[token, option] / total, _LEAST_SHARE)
                    _set_share(revised, token, options[row, option], share * part, columns)
            normalise_row(revised, token)
    return revised


@inlined
def _set_share(revised: Floats, token: int, tag: int, share: float, columns: Columns) -> None:
    if columns is None:
        revised[token, tag] = share
        return
    for place in range(columns.shape[1]):
        if columns[token, place] == tag:
            revised[token, place] = share
            return
