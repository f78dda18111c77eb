"""Forward-backward for a trigram HMM with thousands of states, few of which fit any one token.

Its transitions are too many for `markov`'s dense table, so they are looked up by key as they are needed.
"""

from typing import Any

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import find

# Three views of a state, each a column of `views`: itself, itself without its word, and its label alone.
STATE, WORDLESS, LABEL, UNSEEN = range(4)
# What a transition depends on, from the least to the most: a view of each of the two states before.
CONTEXTS = ((UNSEEN, WORDLESS), (UNSEEN, STATE), (LABEL, STATE), (WORDLESS, WORDLESS), (STATE, STATE))
MOST_STATES = 2**20 - 1
ANY_STATE = (
    MOST_STATES  # in a key, this stands for all states: the key's value is what its context leaves unseen
)

_BEAM = 1e-4


def _transition_key(level: Any, first: Any, second: Any, third: Any) -> Any:
    return (((level + 1 << 20 | first) << 20 | second) << 20) | third


def transition_keys(level: int, first: Ints, second: Ints, third: Ints | int) -> Keys:
    keys: Keys = _transition_key(level, first.astype(np.int64), second, third).astype(np.uint64)
    return keys


_key = inlined(_transition_key)


@inlined
def _transitions(
    first: int, second: int, following: Ints, model: tuple[Ints, Floats, Floats, Keys, Floats], out: Floats
) -> None:
    """P(state | first, second) for each of the `following` states."""
    views, label_bigrams, emissions, slots, values = model
    for index, state in enumerate(following):
        out[index] = label_bigrams[views[second, LABEL], views[state, LABEL]] * emissions[state]
    for level, (first_view, second_view) in enumerate(CONTEXTS):
        context = _key(level, np.int64(views[first, first_view]), views[second, second_view], 0)
        row = find(slots, np.uint64(context | ANY_STATE))
        if row:
            for index, state in enumerate(following):
                out[index] = out[index] * values[row] + values[find(slots, np.uint64(context | state))]


@kernel
def marginals(
    observations: Ints,
    offsets: Ints,
    starts: Ints,
    views: Ints,
    label_bigrams: Floats,
    emissions: Floats,
    slots: Keys,
    values: Floats,
    width: int,
) -> Floats:
    """P(label) for each token. Observation `o` has the states from `starts[o]` up to `starts[o + 1]`.

    State 0 is the edge of a sentence. A node is a pair of states; its arcs come from the token before.
    """
    result = np.zeros((len(observations), width), np.float32)
    model = (views, label_bigrams, emissions, slots, values)
    states = np.arange(len(views), dtype=np.int32)
    step = np.empty(len(views), np.float32)
    targets = np.empty(len(views), np.int64)  # for a state, the first of the next nodes that begin with it
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        nodes, forward, arcs = [(0, 0, -1)], [1.0], [(0, 0, 0.0)][:0]
        low = 0
        for token in range(start, stop + 1):
            seen = observations[token] if token < stop else 0
            following = states[starts[seen] : starts[seen + 1]]
            high, first_arc, total = len(nodes), len(arcs), 1e-300
            for node in range(low, high):
                targets[nodes[node][1]] = -1
            for node in range(low, high):
                first, second, _ = nodes[node]
                if forward[node] < _BEAM / (high - low):
                    continue
                if targets[second] < 0:
                    targets[second] = len(nodes)
                    for state in following:
                        nodes.append((second, int(np.int64(state)), int(np.int64(token))))
                        forward.append(0.0)
                target = targets[second]
                _transitions(first, second, following, model, step)
                for index in range(len(following)):
                    weight = forward[node] * (step[index] + 1e-30)
                    arcs.append((node, target + index, weight))
                    forward[target + index] += weight
                    total += weight
            for arc in range(first_arc, len(arcs)):
                source, target, weight = arcs[arc]
                arcs[arc] = (source, target, weight / forward[target])
            for node in range(high, len(nodes)):
                forward[node] /= total
            low = high
        # Each arc now holds the share of its target's probability that goes back to its source.
        posterior = np.array(forward)
        posterior[:low] = 0
        for source, target, share in arcs[::-1]:
            posterior[source] += posterior[target] * share
        for node in range(1, low):
            _, state, token = nodes[node]
            result[token, views[state, LABEL]] += posterior[node]
    return result
