"""The chunker and the parser: short ways to ask for a POS tagger and one step that reads its tags."""

from dataclasses import field
from typing import Annotated, Any, Literal

from annotated_types import Ge, Interval

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG
from ensemble_tagger.model.registry import Member
from ensemble_tagger.pipeline.planning import make_step, plan
from ensemble_tagger.pipeline.steps.step import Step
from ensemble_tagger.pipeline.stepwise import Stepwise


class _TagsThenSyntax(Stepwise):
    """pos: the POS tagger"""

    pos: Member = field(default="default", kw_only=True)
    train_on: Literal["both", "gold", "predicted"] = field(default="both", kw_only=True)

    builds_on_tags = True

    def second_step(self, corpus: Corpus) -> dict[str, Any]:
        raise NotImplementedError

    def steps_for(self, corpus: Corpus) -> list[Step]:
        tags = corpus.tag_layer if corpus.tag_layer in POS_LAYERS else TAG
        steps = [{"writes": tags, "tagger": self.pos}, {"reads": [tags], **self.second_step(corpus)}]
        return plan(list(map(make_step, steps)), corpus, self.pos, ())

    @property
    def headline(self) -> str:
        return self.steps_[-1].writes


class Chunker(_TagsThenSyntax):
    """Tags words, then groups them into chunks.

    model: the tagger or ensemble that learns the chunk labels; by default a soft vote of four
    """

    model: Member = None

    def second_step(self, corpus: Corpus) -> dict[str, Any]:
        layer = "ner" if corpus.layer("ner") and not corpus.layer("chunk") else "chunk"
        return {"writes": layer, "kind": "chunks", "tagger": self.model}


class DependencyParser(_TagsThenSyntax):
    """Tags words, then gives each a head and a relation, so that they form one tree.

    epochs: passes over the treebank
    dropout: the share of features hidden from each step
    """

    epochs: Annotated[int, Ge(1)] = 6
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.3

    def second_step(self, corpus: Corpus) -> dict[str, Any]:
        return {"writes": "head", "epochs": self.epochs, "dropout": self.dropout}
