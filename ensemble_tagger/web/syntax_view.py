"""What the Compare page shows of a sentence besides its tags: rows of other layers, spans and trees."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from ensemble_tagger.corpus.layers import POS_LAYERS, Values
from ensemble_tagger.corpus.spans import grouped
from ensemble_tagger.model.results import TaggedToken
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import layers_of_kind
from ensemble_tagger.pipeline.kinds.features import Features
from ensemble_tagger.pipeline.kinds.spans import Spans
from ensemble_tagger.pipeline.kinds.trees import Trees

if TYPE_CHECKING:
    from ensemble_tagger.pipeline.syntax.grammar import Grammar

_MOST_CHECKED = 50  # sentences in one request, since a grammar may take seconds over each


class SpanReading(BaseModel):
    layer: str
    members: list[str] = Field(description="Those that found these spans instead; empty for the model's own.")
    phrases: list[Any] = Field(description="Each span, and each word outside spans, in order.")


class Syntax(BaseModel):
    """A field is empty unless the model has it. A phrase is its label, then its phrases or its word."""

    rows: dict[str, list[str | None]] = Field(
        default={}, description="Each word's value in other layers. Each feature, such as Case, has a row."
    )
    spans: list[SpanReading] = []
    tree: list[Any] | None = Field(default=None, description="The phrase that the language's grammar gives.")
    retagged: dict[int, str] = Field(
        default={}, description="The tags in that tree that are not the model's, by word, counted from 0."
    )
    problem: str | None = Field(default=None, description="Why the grammar gives none.")
    heads: list[int] | None = Field(default=None, description="Counted from 1; the root's head is 0.")
    relations: list[str] | None = None


def syntax_of(
    tagger: Tagger, tagged: list[list[TaggedToken]], opinions: Mapping[str, Sequence[Values]]
) -> list[Syntax]:
    """`opinions` has each member's tags."""
    views = [
        _layers_view(tagger, tokens, {name: tags[at] for name, tags in opinions.items()})
        for at, tokens in enumerate(tagged)
    ]
    if tagger.inventory.language.grammar and (grammar := _grammar(tagger)):
        sentences = [[token.text for token in tokens] for tokens in tagged]
        for view, parse in zip(views, grammar.check(tagger, sentences[:_MOST_CHECKED]), strict=False):
            view.tree, view.problem = parse.tree and _phrase(parse.tree), parse.problem
            view.retagged = {at: parse.tags[at] for at in parse.retagged}
        for view in views[_MOST_CHECKED:]:
            view.problem = f"not parsed: the grammar is tried on the first {_MOST_CHECKED} sentences only"
    return views


def _layers_view(tagger: Tagger, tokens: list[TaggedToken], opinions: Mapping[str, Values]) -> Syntax:
    view, layers = Syntax(), {name: [token.layers[name] for token in tokens] for name in tagger.writes}
    leaves = [((token.tag or "") if _has_pos(tagger) else "", token.text) for token in tokens]
    for name in layers_of_kind(tagger.writes, Spans):
        view.spans += _readings(name, layers.pop(name), opinions if name == tagger.layer else {}, leaves)
    if layers_of_kind(tagger.writes, Trees):
        heads, relations = map(layers.pop, Trees.layers)
        if all(heads):
            view.heads = [int(head or 0) for head in heads]
            view.relations = [relation or "" for relation in relations]
    layers.pop(tagger.layer, None)
    bundles = layers_of_kind(tagger.writes, Features)
    for name, values in layers.items():
        view.rows |= _feature_rows(name, values) if name in bundles else {name: values}
    return view


def _has_pos(tagger: Tagger) -> bool:
    return tagger.layer in POS_LAYERS and tagger.layer not in layers_of_kind(tagger.writes, Spans)


def _readings(
    layer: str, labels: Values, opinions: Mapping[str, Values], leaves: list[tuple[str, str]]
) -> Iterator[SpanReading]:
    """The model's spans, and then each other way that its members see them."""
    own = tuple(grouped(labels))
    finders: dict[Any, list[str]] = {own: []}
    for member, theirs in opinions.items():
        if (groups := tuple(grouped(theirs))) != own:
            finders.setdefault(groups, []).append(member)
    for groups, members in finders.items():
        phrases = [[kind, *leaves[at.start : at.stop]] if kind else leaves[at.start] for kind, at in groups]
        yield SpanReading(layer=layer, members=members, phrases=phrases)


def _feature_rows(layer: str, bundles: Values) -> dict[str, list[str | None]]:
    """A row for each attribute. Features that are not written as `Case=Nom` share the layer's row."""
    words: list[dict[str, str]] = []
    for bundle in bundles:
        pairs = [item.split("=", 1) for item in bundle.split("|")] if bundle else []
        words.append(dict(pairs) if all(len(pair) == 2 for pair in pairs) else {layer: bundle or ""})
    return {name: [word.get(name) for word in words] for name in sorted(set().union(*words))}


@functools.lru_cache(maxsize=1)
def _grammar(tagger: Tagger) -> "Grammar | None":
    from ensemble_tagger.pipeline.syntax.grammar import Grammar  # NLTK is slow to import

    return Grammar.of(tagger)


def _phrase(tree: Any) -> Any:
    return tree if isinstance(tree, str) else [tree.label(), *map(_phrase, tree)]
