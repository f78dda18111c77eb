"""The part of the API that reads and changes the review project."""

import io
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import read_text
from ensemble_tagger.web.edits import Edit
from ensemble_tagger.web.export import Content, export
from ensemble_tagger.web.history import History
from ensemble_tagger.web.learning import Learner
from ensemble_tagger.web.models import ModelRecord, records
from ensemble_tagger.web.project import Progress, View, open_project
from ensemble_tagger.web.sentences import Sentence, sentences_of
from ensemble_tagger.web.tagging_api import Alternative, alternatives
from ensemble_tagger.web.training import TrainingStatus
from ensemble_tagger.web.workbench import Added, Workbench

_SQLITE_INTEGERS = 2**63

Id = Annotated[int, Path(ge=0, lt=_SQLITE_INTEGERS)]
Author = Annotated[
    str, Field(max_length=100, description="Any name for this client. Each undoes its own changes.")
]
Name = Annotated[str, Field(max_length=limits.MAX_TOKEN_CHARACTERS)]


class Overview(BaseModel):
    model: str | None
    tags: list[str]
    progress: Progress
    training: TrainingStatus
    training_data: str
    models: list[ModelRecord] = Field(description="Each that the project has had, oldest first.")
    model_digest: str | None
    undo: str | None = Field(description="What the author's next undo would take back.")
    redo: str | None


class SentenceInContext(BaseModel):
    sentence: Sentence
    before: str
    after: str
    alternatives: list[list[Alternative]] = Field(description="For each word, the model's likeliest tags.")


class EditRequest(BaseModel):
    revision: int = Field(
        description="The sentence's, as last seen. If it has changed since, the reply is 409."
    )
    edit: Edit
    author: Author = ""


class UndoRequest(BaseModel):
    author: Author = ""


class TagsRequest(BaseModel):
    add: list[Name] = []
    remove: list[Name] = []


class ModelRequest(BaseModel):
    file: str = Field(description="That of one of the project's `models`.")


def _decode(body: bytes) -> str:
    upload = io.BytesIO(body)
    upload.name = "the text"
    text = read_text(upload, limits.MAX_REQUEST_BYTES)
    if len(text) > limits.MAX_REQUEST_BYTES:
        raise DataError(f"the text is longer than {limits.MAX_REQUEST_BYTES:,} characters; add it in parts")
    return text


def review_routes(bench: Workbench, router: APIRouter) -> None:
    learner = Learner(bench)

    @router.get("/api/project")
    def overview(author: Author = "") -> Overview:
        """The model, the tagset, how much is checked, and how retraining is going."""
        training = bench.trainer.status  # first, so that "done" never comes with the old model
        with open_project(bench.path) as project:
            progress, history, settings = project.progress(), History(project, author), project.settings()
            return Overview(
                model=bench.model.path.name if bench.model else None,
                tags=bench.tags(project),
                progress=progress,
                training=training,
                training_data=learner.describe_training_data(progress.checked_words),
                models=records(settings),
                model_digest=settings.get("model_digest"),
                undo=history.upcoming("undo"),
                redo=history.upcoming("redo"),
            )

    text_body = {"requestBody": {"content": {"text/plain": {"schema": {"type": "string"}}}}}

    @router.post("/api/texts", openapi_extra=text_body)
    async def add_text(request: Request, author: Author = "") -> Added:
        """Add raw text. The body is the text itself, in UTF-8 or in UTF-16 with a byte-order mark."""
        body = await request.body()

        def add() -> Added:
            text = _decode(body)
            return bench.add_text("", sentences_of(text, bench.segmenter.split(text)), author, "add")

        return await run_in_threadpool(add)

    @router.get("/api/sentences")
    def list_sentences(
        view: View = "doubtful",
        offset: Annotated[int, Query(ge=0, lt=_SQLITE_INTEGERS)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    ) -> list[Sentence]:
        """The unchecked sentences, most doubtful first; the checked ones, latest first; or all, in order."""
        with open_project(bench.path) as project:
            return project.sentences(project.ids(view, None, offset, limit))

    @router.get("/api/sentences/{id}")
    def get_sentence(id: Id) -> SentenceInContext:
        """A sentence, with its neighbours' text."""
        with open_project(bench.path) as project:
            sentence = project.sentence(id)
            if sentence is None:
                raise HTTPException(404, "there is no such sentence")
            before, after = project.before(id), project.sentence(sentence.end)
        return SentenceInContext(
            sentence=sentence,
            before=before.text if before and before.end == id else "",
            after=after.text if after else "",
            alternatives=alternatives(bench.model.tagger, sentence.forms) if bench.model else [],
        )

    @router.post("/api/sentences/{id}")
    def edit_sentence(id: Id, request: EditRequest) -> list[Sentence]:
        """Make one edit. It is on the disk when the reply, the sentences that resulted, comes."""
        return bench.edit([(id, request.revision, request.edit)], request.author)

    @router.post("/api/undo")
    def undo(request: UndoRequest) -> list[Sentence]:
        """Take back the author's last edit or added text, and give the sentences that this restores."""
        return bench.take("undo", request.author)

    @router.post("/api/redo")
    def redo(request: UndoRequest) -> list[Sentence]:
        """Make again the change that the author last undid."""
        return bench.take("redo", request.author)

    @router.post("/api/tags")
    def change_tags(request: TagsRequest) -> Overview:
        """Add tags to the tagset, or take them out."""
        bench.change_tags(request.add, request.remove)
        return overview()

    @router.post("/api/retrain")
    def retrain() -> Overview:
        """Start training a new model. /api/project tells when it is done."""
        learner.retrain()
        return overview()

    @router.post("/api/model")
    def choose_model(request: ModelRequest) -> Overview:
        """Put another of the project's models to use. /api/project tells when it has retagged."""
        bench.return_to(request.file)
        return overview()

    @router.get("/api/export", response_class=Response)
    def download(format: str = "conllu", content: Content = "checked") -> Response:
        """A corpus file: the checked sentences, all with human tags only, or all with machine tags too."""
        with open_project(bench.path) as project:
            sentences = project.sentences(project.ids())
        name, data = export(sentences, bench.segmenter, format, content)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(data, media_type="application/octet-stream", headers=headers)
