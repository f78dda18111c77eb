"""The part of the API that only uses the model."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import to_json

from ensemble_tagger import limits
from ensemble_tagger.analysis.explain import ExplainedWord, explain
from ensemble_tagger.errors import DataError
from ensemble_tagger.taggers.base import Tagger
from ensemble_tagger.web.batching import SMALL_REQUEST_CHARACTERS, Batcher, Row, rows
from ensemble_tagger.web.project import ConflictError
from ensemble_tagger.web.workbench import Workbench

_ALTERNATIVES = 3

Form = Annotated[str, Field(min_length=1, max_length=limits.MAX_TOKEN_CHARACTERS)]


class TagRequest(BaseModel):
    """One of the two fields."""

    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, Field(max_length=limits.MAX_REQUEST_BYTES)] | None = None
    sentences: list[list[Form]] | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.sentences is None):
            raise ValueError("send either 'text' or 'sentences'")
        return self

    def size(self) -> int:
        return len(self.text or "") + sum(1 + sum(map(len, words)) for words in self.sentences or ())


class TaggedWord(BaseModel):
    text: str
    start: int | None = Field(description="Counted in code points; null where words were sent.")
    end: int | None
    tag: str | None = Field(description="Null where the tagger abstains.")
    confidence: float
    unknown: bool


class TagReply(BaseModel):
    sentences: list[list[TaggedWord]]


class CompareRequest(BaseModel):
    text: str = Field(max_length=limits.MAX_COMPARED_CHARACTERS)


class ComparedWord(TaggedWord):
    members: list[str | None] = Field(description="Each member's tag, in the order of their names.")


class ComparedSentence(BaseModel):
    words: list[ComparedWord]


class Comparison(BaseModel):
    members: list[str]
    sentences: list[ComparedSentence]


class ExplainRequest(BaseModel):
    words: list[Form] = Field(max_length=limits.MAX_COMPARED_CHARACTERS)
    index: int = Field(ge=0, description="The word to explain, counted from 0.")


class Alternative(BaseModel):
    tag: str
    probability: float


class Explanation(BaseModel):
    explanation: ExplainedWord
    alternatives: list[Alternative]


def alternatives(tagger: Tagger, words: list[str]) -> list[list[Alternative]]:
    """The likeliest tags of each word."""
    tags = tagger.classes_
    return [
        [
            Alternative(tag=tags[at], probability=row[at])
            for at in (-row).argsort(kind="stable")[:_ALTERNATIVES]
        ]
        for row in tagger.predict_proba([words])[0]
    ]


def _cut(tagger: Tagger, request: TagRequest) -> tuple[list[list[str]], Any]:
    """The words of each sentence, and each word with its offsets."""
    if request.sentences is not None:
        return request.sentences, [[(word, None, None) for word in words] for words in request.sentences]
    spans = tagger.inventory.segmenter.split(request.text or "")
    return [[word for word, _, _ in sentence] for sentence in spans], spans


def _reply(spans: Any, found: list[Row]) -> Response:
    """A `TagReply`, without the cost of a validated object for each word."""
    sentences = [
        [
            {
                "text": text,
                "start": start,
                "end": end,
                "tag": tag,
                "confidence": confidence,
                "unknown": unknown,
            }
            for (text, start, end), tag, confidence, unknown in zip(sentence, *row, strict=True)
        ]
        for sentence, row in zip(spans, found, strict=True)
    ]
    return Response(to_json({"sentences": sentences}), media_type="application/json")


def _tag_alone(tagger: Tagger, request: TagRequest) -> Response:
    words, spans = _cut(tagger, request)
    return _reply(spans, rows(tagger.annotate(words)))


def compare_members(tagger: Tagger, text: str) -> Comparison:
    members: dict[str, Tagger] = getattr(tagger, "members_", {})
    tagged = tagger.tag_text(text)
    words = [[token.text for token in tokens] for tokens in tagged]
    opinions = [member.predict(words) for member in members.values()]
    sentences = [
        ComparedSentence(
            words=[
                ComparedWord(**token._asdict(), members=tags) for token, *tags in zip(*columns, strict=True)
            ]
        )
        for columns in zip(tagged, *opinions, strict=True)
    ]
    return Comparison(members=list(members), sentences=sentences)


def tagging_routes(bench: Workbench, router: APIRouter) -> None:
    batcher = Batcher()

    def current() -> Tagger:
        if bench.model is None:
            raise ConflictError("there is no model yet: check some sentences and retrain")
        return bench.model.tagger

    @router.get("/api/health")
    async def health() -> Response:
        """An empty reply, which shows that the server is up."""
        return Response(b"{}", media_type="application/json")

    @router.post("/api/tag", response_model=TagReply)
    async def tag(request: TagRequest) -> Response:
        """Tag raw text, or sentences of words."""
        tagger = current()
        if request.size() > SMALL_REQUEST_CHARACTERS:
            return await run_in_threadpool(_tag_alone, tagger, request)
        words, spans = _cut(tagger, request)
        return _reply(spans, await batcher.annotate(tagger, words))

    @router.post("/api/compare")
    def compare(request: CompareRequest) -> Comparison:
        """Tag raw text with the ensemble and with each of its members."""
        return compare_members(current(), request.text)

    @router.post("/api/explain")
    def explain_word(request: ExplainRequest) -> Explanation:
        """Why a word gets its tag: its analyses, the rules that fire, and the members' votes."""
        tagger, words, index = current(), request.words, request.index
        if index >= len(words):
            raise DataError(f"the sentence has only {len(words)} words")
        return Explanation(
            explanation=explain(tagger, [words])[0][index], alternatives=alternatives(tagger, words)[index]
        )
