"""The part of the API that only uses the model."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Annotated, Any, Self

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import to_json

from ensemble_tagger import limits
from ensemble_tagger.analysis.explain import ExplainedWord, explain, tag_probabilities
from ensemble_tagger.corpus.spans import spans
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import layers_of_kind
from ensemble_tagger.pipeline.kinds.spans import Spans
from ensemble_tagger.web.batching import Batcher
from ensemble_tagger.web.project import ConflictError
from ensemble_tagger.web.syntax_view import Syntax, syntax_of
from ensemble_tagger.web.workbench import Workbench

_ALTERNATIVES = 3
_SMALL_REQUEST_BYTES = 4_000  # a larger request gets a thread, so that it holds up no other

Form = Annotated[str, Field(min_length=1, max_length=limits.MAX_TOKEN_CHARACTERS)]


class TagRequest(BaseModel):
    """One of the two fields."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    sentences: list[list[Form]] | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.sentences is None):
            raise ValueError("send either 'text' or 'sentences'")
        return self


class TaggedWord(BaseModel):
    text: str
    start: int | None = Field(description="Counted in code points; null where words were sent.")
    end: int | None
    tag: str | None = Field(description="Null where the tagger abstains.")
    confidence: float
    unknown: bool
    layers: dict[str, str | None] = Field(
        default={}, description="Its value in each layer, such as `lemma`, if the model writes several."
    )


class FoundSpan(BaseModel):
    """A named entity or a chunk."""

    layer: str
    type: str
    start: int | None = Field(description="With `end`, its place in the text; null where words were sent.")
    end: int | None
    sentence: int = Field(description="Counted from 0.")
    words: list[int] = Field(
        description="Its first word in that sentence, from 0, and the one after its last."
    )


class TagReply(BaseModel):
    sentences: list[list[TaggedWord]]
    spans: list[FoundSpan] = Field(default=[], description="Only from a model that finds spans.")


class CompareRequest(BaseModel):
    text: str = Field(description=f"At most {limits.MAX_COMPARED_CHARACTERS:,} characters.")


class ComparedWord(TaggedWord):
    members: list[str | None] = Field(description="Each member's tag, in the order of their names.")


class ComparedSentence(BaseModel):
    words: list[ComparedWord]
    syntax: Syntax


class Comparison(BaseModel):
    layer: str = Field(description="The one that `tag` and `members` give.")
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
        for row in tag_probabilities(tagger, words)
    ]


def _cut(tagger: Tagger, bodies: list[bytes]) -> list[Sequence[Sequence[tuple[str, int | None, int | None]]]]:
    """The sentences of each `TagRequest`, each word with its offsets."""
    try:
        requests = list(map(TagRequest.model_validate_json, bodies))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    texts = tagger.inventory.segmenter.split_each([request.text or "" for request in requests])
    return [
        cut
        if request.sentences is None
        else [[(word, None, None) for word in words] for words in request.sentences]
        for request, cut in zip(requests, texts, strict=True)
    ]


def tag_requests(tagger: Tagger, bodies: list[bytes]) -> list[bytes]:
    """A `TagReply` for each `TagRequest`, both as JSON, with no validated object for each word."""
    requests = _cut(tagger, bodies)
    sentences = list(chain.from_iterable(requests))
    words = [[word for word, _, _ in sentence] for sentence in sentences]
    layers, *marks = tagger.find_layers(words, marks=True)
    tags = layers.get(tagger.layer) or next(iter(layers.values()))
    tagged = [
        [
            {"text": text, "start": start, "end": end, "tag": tag, "confidence": share, "unknown": unknown}
            for (text, start, end), tag, share, unknown in zip(*columns, strict=True)
        ]
        for columns in zip(sentences, tags, *marks, strict=True)
    ]
    if len(layers) > 1:
        for word, *values in zip(*map(chain.from_iterable, [tagged, *layers.values()]), strict=True):
            word["layers"] = dict(zip(layers, values, strict=True))
    rest = iter(tagged)
    replies: list[dict[str, Any]] = [{"sentences": list(islice(rest, len(each)))} for each in requests]
    if span_layers := layers_of_kind(tagger.writes, Spans):
        for reply in replies:
            reply["spans"] = list(_spans(reply["sentences"], span_layers))
    return list(map(to_json, replies))


def _spans(sentences: list[list[dict[str, Any]]], layers: list[str]) -> Iterator[dict[str, Any]]:
    for (number, words), layer in product(enumerate(sentences), layers):
        labels = [word["layers"][layer] if "layers" in word else word["tag"] for word in words]
        for kind, first, stop in spans(labels):
            place = {"start": words[first]["start"], "end": words[stop - 1]["end"]}
            yield {"layer": layer, "type": kind, **place, "sentence": number, "words": [first, stop]}


def compare_members(tagger: Tagger, text: str) -> Comparison:
    members: dict[str, Tagger] = getattr(tagger, "members_", {})
    tagged = tagger.tag_text(text)
    words = [[token.text for token in tokens] for tokens in tagged]
    opinions = {name: member.predict(words) for name, member in members.items()}
    sentences = [
        ComparedSentence(
            words=[
                ComparedWord(**token._asdict(), members=tags) for token, *tags in zip(*columns, strict=True)
            ],
            syntax=syntax,
        )
        for syntax, *columns in zip(
            syntax_of(tagger, tagged, opinions), tagged, *opinions.values(), strict=True
        )
    ]
    return Comparison(layer=tagger.layer, members=list(members), sentences=sentences)


def tagging_routes(bench: Workbench, router: APIRouter) -> None:
    def current() -> Tagger:
        if bench.model is None:
            raise ConflictError("there is no model yet: check some sentences and retrain")
        return bench.model.tagger

    @router.get("/api/health")
    async def health() -> Response:
        """An empty reply, which shows that the server is up."""
        return Response(b"{}", media_type="application/json")

    batcher: Batcher[bytes, bytes] = Batcher(lambda bodies: tag_requests(current(), bodies))
    body_schema = {"content": {"application/json": {"schema": TagRequest.model_json_schema()}}}

    @router.post("/api/tag", response_model=TagReply, openapi_extra={"requestBody": body_schema})
    async def tag(request: Request) -> Response:
        """Tag raw text, {"text": "We sing."}, or sentences of words, {"sentences": [["We", "sing"]]}."""
        body = await request.body()
        if len(body) > _SMALL_REQUEST_BYTES:
            [reply] = await run_in_threadpool(tag_requests, current(), [body])
        else:
            reply = await batcher.ask(body)
        return Response(reply, media_type="application/json")

    @router.post("/api/compare")
    def compare(request: CompareRequest) -> Comparison:
        """Tag raw text with the ensemble and with each of its members."""
        if len(request.text) > limits.MAX_COMPARED_CHARACTERS:
            raise HTTPException(
                422,
                f"this text has {len(request.text):,} characters, and Compare shows at most "
                f"{limits.MAX_COMPARED_CHARACTERS:,}. Shorten it, or tag it with 'ensemble-tagger tag'",
            )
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
