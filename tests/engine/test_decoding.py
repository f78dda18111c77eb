"""The decoders against brute force, on small random cases."""

import itertools
from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ensemble_tagger.engine.decode import chain, markov
from ensemble_tagger.engine.decode.projective import nearly_projective_tree, projective_tree
from ensemble_tagger.engine.features.shortlist import Shortlist
from ensemble_tagger.engine.lanes import IMPOSSIBLE, blank_scores, padded, padded_width

cases = given(
    seed=st.integers(0, 2**32),
    tags=st.sampled_from([1, 2, 3, 9]),
    lengths=st.lists(st.integers(0, 3), max_size=4),
    option=st.booleans(),
)


def assert_like_brute_force(weight_of, offsets, tags, path, marginals):
    for start, stop in pairwise(offsets):
        weights = {each: weight_of(start, each) for each in product(range(tags), repeat=stop - start)}
        assert weights[tuple(path[start:stop])] >= max(weights.values()) * (1 - 1e-4)
        expected = np.zeros((stop - start, padded_width(tags)))
        for each, weight in weights.items():
            expected[range(stop - start), each] += weight / sum(weights.values())
        np.testing.assert_allclose(marginals[start:stop], expected, atol=1e-4)


@cases
def test_first_order_models(seed, tags, lengths, option):
    random, local = np.random.default_rng(seed), option
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    scores, transitions = random.normal(0, 2, (offsets[-1], tags)), random.normal(0, 2, (tags, tags))

    def weight_of(start, path):
        weight = 1.0
        for at, tag in enumerate(path):
            row = np.exp(scores[start + at] + (transitions[path[at - 1]] if at else 0))
            weight *= row[tag] / (row.sum() if local else 1)
        return weight

    factors = chain.transition_factors(padded(transitions))
    rows = padded(scores) + blank_scores(tags)
    path, marginals = (
        decode(rows.copy(), offsets, factors, chain.softmax(rows.copy()) if local else chain.GLOBAL, 0.0)
        for decode in (chain.best_path, chain.marginals)
    )
    assert_like_brute_force(weight_of, offsets, tags, path, marginals)


@cases
def test_first_order_models_on_shortlists(seed, tags, lengths, option):
    """They answer as the whole tagset does when every unlisted tag is impossible."""
    random, tags = np.random.default_rng(seed), tags * 4
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    tokens = np.arange(offsets[-1], dtype=np.int32)
    lexical = padded(random.dirichlet(np.full(tags, 0.1), len(tokens)))
    listed, factors = (
        Shortlist.of(lexical, tokens),
        chain.transition_factors(padded(random.normal(0, 2, (tags, tags)))),
    )
    scores = padded(random.normal(0, 2, (len(tokens), tags)))
    narrow, wide = listed.narrow(scores) + listed.scores(0.0), np.full_like(scores, IMPOSSIBLE)
    wide[tokens[:, None], listed.columns] = scores[tokens[:, None], listed.columns]

    def decoded(decode, rows, columns):
        local = chain.softmax(rows.copy()) if option else chain.GLOBAL
        return decode(rows.copy(), offsets, factors, local, 0.0, columns)

    assert (decoded(chain.best_path, narrow, listed.columns) == decoded(chain.best_path, wide, None)).all()
    expected = listed.narrow(decoded(chain.marginals, wide, None))
    np.testing.assert_allclose(decoded(chain.marginals, narrow, listed.columns), expected, atol=1e-5)


@cases
def test_trigram_models(seed, tags, lengths, option):
    random = np.random.default_rng(seed)
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    ids = random.integers(0, 3, offsets[-1], np.int32)
    lexical, prior = (
        random.dirichlet(np.ones(tags), 3),
        random.dirichlet(np.ones(tags) * 5).astype(np.float32),
    )
    if option:
        lexical[0, 1:] = 0  # a word with one possible tag
    table = random.dirichlet(np.ones(tags + 1), 7).astype(np.float32)
    context = random.integers(0, 7, (tags + 1, tags + 1), np.int32)

    def weight_of(start, path):
        steps = [tags, tags, *path, tags]
        moves = [
            table[context[first, second], third]
            for first, second, third in zip(steps, steps[1:], steps[2:], strict=False)
        ]
        return np.prod([*moves, *(lexical[ids[start + at], tag] / prior[tag] for at, tag in enumerate(path))])

    lattice = (
        offsets,
        markov.Candidates.of(padded(lexical), ids, prior, 0.0),
        markov.Trigrams(context, table),
        0.0,
    )
    marginals = markov.marginals(*lattice, padded_width(tags))
    assert_like_brute_force(weight_of, offsets, tags, markov.best_path(*lattice), marginals)


@given(seed=st.integers(0, 2**32), tags=st.integers(1, 40))
def test_the_highest_value_is_found_as_numpy_finds_it(seed, tags):
    rows = padded(np.random.default_rng(seed).integers(0, 9, (20, tags)))
    assert (chain.highest(rows) == rows.argmax(axis=1)).all()


@given(st.integers(1, 5), st.integers(0, 2**32 - 1))
def test_the_projective_tree_is_the_best_of_all_without_crossings(size, seed):
    scores = np.random.default_rng(seed).normal(size=(size + 1, size + 1)).astype(np.float32)

    def ancestors(heads, word):
        for _ in heads:
            yield (word := word and heads[word - 1])

    def is_tree(heads):
        return heads.count(0) == 1 and all(0 in ancestors(heads, word) for word in range(1, size + 1))

    def is_projective(heads):
        arcs = enumerate(heads, 1)
        between = (
            (head, other) for word, head in arcs for other in range(min(word, head) + 1, max(word, head))
        )
        return is_tree(heads) and all(head in ancestors(heads, other) for head, other in between)

    trees = filter(is_projective, itertools.product(range(size + 1), repeat=size))
    best = max(trees, key=lambda heads: scores[range(1, size + 1), heads].sum())
    assert tuple(projective_tree(scores)) == best
    assert is_tree(tuple(nearly_projective_tree(scores)))
