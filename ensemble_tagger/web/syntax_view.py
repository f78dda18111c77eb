"""The chunks and trees that a model has for a sentence."""

import functools
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from ensemble_tagger.corpus.spans import grouped
from ensemble_tagger.model.tagger import Tagger

if TYPE_CHECKING:
    from ensemble_tagger.pipeline.syntax.grammar import Grammar

_MOST_CHECKED = 50  # sentences in one request, since a grammar may take seconds over each


class Syntax(BaseModel):
    """Each field is null unless the model has it. A phrase is its label, then its phrases or its word."""

    chunks: list[Any] | None = Field(default=None, description="Phrases, in the order of the words.")
    tree: list[Any] | None = Field(default=None, description="The phrase that the language's grammar gives.")
    retagged: dict[int, str] = Field(
        default={}, description="The tags in that tree that are not the model's, by word, counted from 0."
    )
    problem: str | None = Field(default=None, description="Why the grammar gives none.")
    heads: list[int] | None = Field(default=None, description="Counted from 1; the root's head is 0.")
    relations: list[str] | None = None


def syntax_of(tagger: Tagger, sentences: list[list[str]]) -> list[Syntax]:
    views = [Syntax() for _ in sentences]
    if len(tagger.writes) > 1:
        for view, sentence in zip(views, tagger.analyse(sentences).sentences(), strict=True):
            view.heads, view.relations = sentence.heads, sentence.relations
            if sentence.chunks:
                words = list(zip(sentence.tags, sentence.words, strict=True))
                view.chunks = [
                    [kind, *words[at.start : at.stop]] if kind else words[at.start]
                    for kind, at in grouped(sentence.chunks)
                ]
    if tagger.inventory.language.grammar and (grammar := _grammar(tagger)):
        for view, parse in zip(views, grammar.check(tagger, sentences[:_MOST_CHECKED]), strict=False):
            view.tree, view.problem = parse.tree and _phrase(parse.tree), parse.problem
            view.retagged = {at: parse.tags[at] for at in parse.retagged}
        for view in views[_MOST_CHECKED:]:
            view.problem = f"not parsed: the grammar is tried on the first {_MOST_CHECKED} sentences only"
    return views


@functools.lru_cache(maxsize=1)
def _grammar(tagger: Tagger) -> "Grammar | None":
    from ensemble_tagger.pipeline.syntax.grammar import Grammar  # NLTK is slow to import

    return Grammar.of(tagger)


def _phrase(tree: Any) -> Any:
    return tree if isinstance(tree, str) else [tree.label(), *map(_phrase, tree)]
