"""The part of the API that lists a project's sentences, and finds words in them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from ensemble_tagger.analysis.patterns import parse_pattern
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.errors import DataError, unknown_name
from ensemble_tagger.web.index import WORD, Matches
from ensemble_tagger.web.layers import Layers, choices
from ensemble_tagger.web.learning import Learner
from ensemble_tagger.web.project import SQLITE_INTEGERS, View, open_project
from ensemble_tagger.web.sentences import Sentence
from ensemble_tagger.web.workbench import Workbench

Offset = Annotated[int, Query(ge=0, lt=SQLITE_INTEGERS)]
Limit = Annotated[int, Query(ge=1, le=1000)]
InText = Annotated[int | None, Query(ge=0, lt=SQLITE_INTEGERS, description="The id of one text to keep to.")]
Pattern = Annotated[str, Query(max_length=1000, description="As for the search command.")]


class Occurrence(BaseModel):
    sentence: Sentence
    start: int = Field(description="With `end`, the words that match, as in a slice.")
    end: int
    suggestion: str | None = None


class Occurrences(BaseModel):
    total: int
    occurrences: list[Occurrence]


def finding_routes(bench: Workbench, learner: Learner, router: APIRouter) -> None:
    def find(pattern: str, ignore_case: bool, text: int | None, id: int | None = None) -> tuple[Matches, int]:
        """The matches, and the number of words in each."""
        with open_project(bench.path) as project:
            layers = Layers.of(project.settings())
        items = parse_pattern(pattern, ignore_case)
        names = {name.lower(): layers.own(name) for name in (*layers.kinds, layers.main, WORD)}
        for name in {name for item in items for name in item} - names.keys():
            raise DataError(unknown_name("layer", name, names))
        tests = [[(names[name], test) for name, test in item.items()] for item in items]
        return bench.index.find(tests, text, id), len(items)

    @router.get("/api/sentences")
    def list_sentences(
        response: Response,
        view: View = "doubtful",
        offset: Offset = 0,
        limit: Limit = 50,
        text: InText = None,
        pattern: Pattern = "",
        ignore_case: bool = False,
    ) -> list[Sentence]:
        """The unchecked sentences, most doubtful first; the checked ones, latest first; or all, in order.

        With a pattern, those that match, in order. The header X-Total-Count gives the whole list's length.
        """
        found = find(pattern, ignore_case, text)[0].ids if pattern else None
        with open_project(bench.path) as project:
            if found is None:
                ids, total = project.ids(view, text, offset, limit), project.progress(text).count(view)
            else:
                ids, total = found[offset:][:limit].tolist(), len(found)
            response.headers["X-Total-Count"] = str(total)
            return project.sentences(ids)

    @router.get("/api/occurrences")
    def list_occurrences(
        pattern: Pattern,
        offset: Offset = 0,
        limit: Limit = 50,
        text: InText = None,
        ignore_case: bool = False,
        sentence: Annotated[
            int | None, Query(ge=0, lt=SQLITE_INTEGERS, description="The id of one sentence to keep to.")
        ] = None,
    ) -> Occurrences:
        """Each run of words that fits a pattern, in order. A tag is a person's, or else the model's."""
        matches, length = find(pattern, ignore_case, text, sentence)
        with open_project(bench.path) as project:
            found = [
                Occurrence(sentence=each, start=start, end=start + length)
                for id, start in matches.page(offset, limit)
                if (each := project.sentence(id)) and start + length <= len(each.words)
            ]
        return Occurrences(total=int(matches.counts.sum()), occurrences=found)

    @router.get("/api/suspects")
    def list_suspects(offset: Offset = 0, limit: Limit = 50, text: InText = None) -> Occurrences:
        """The checked words that the last audit doubted, the surest mistakes first."""
        suspects = [suspect for suspect in learner.suspects or () if text in (None, suspect.text_id)]
        found = []
        with open_project(bench.path) as project:
            for suspect in suspects[offset:][:limit]:
                sentence = project.sentence(suspect.id)
                words = [(word.start, word.text) for word in sentence.words] if sentence else []
                if sentence and (suspect.start, suspect.word) in words:
                    at = words.index((suspect.start, suspect.word))
                    found.append(
                        Occurrence(sentence=sentence, start=at, end=at + 1, suggestion=suspect.suggestion)
                    )
        return Occurrences(total=len(suspects), occurrences=found)

    @router.get("/api/choices")
    def list_choices(layer: str = TAG) -> list[str]:
        """What there is to choose from in a layer: its tags, single features, or types of span."""
        with open_project(bench.path) as project:
            layers, tags = Layers.of(project.settings()), bench.tags(project)
        kind = layers.kinds.get(layer, "text")
        if kind in ("text", "heads"):
            return []
        known = tags if layer == TAG else bench.model.values(layers.outer(layer)) if bench.model else []
        return choices(kind, list({*known, *bench.index.values(layer)}))
