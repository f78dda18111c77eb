"""The part of the API that reads and changes the review project."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from ensemble_tagger import limits
from ensemble_tagger.web.edits import Edit, SetSpan, SetTag
from ensemble_tagger.web.export import Content
from ensemble_tagger.web.finding_api import InText, finding_routes
from ensemble_tagger.web.guard import FILES_PATH, room_for
from ensemble_tagger.web.history import History
from ensemble_tagger.web.layers import Layers
from ensemble_tagger.web.learning import Learner
from ensemble_tagger.web.models import ModelRecord, records
from ensemble_tagger.web.project import SQLITE_INTEGERS, Progress, Text, open_project
from ensemble_tagger.web.sentences import Sentence
from ensemble_tagger.web.tagging_api import Alternative, alternatives
from ensemble_tagger.web.texts import Upload
from ensemble_tagger.web.training import TrainingStatus
from ensemble_tagger.web.workbench import Added, Duplicates, Workbench

Id = Annotated[int, Path(ge=0, lt=SQLITE_INTEGERS)]
Author = Annotated[
    str, Field(max_length=100, description="Any name for this client. Each undoes its own changes.")
]
Name = Annotated[str, Field(max_length=limits.MAX_TOKEN_CHARACTERS)]
TextName = Annotated[str, Field(max_length=255)]


class Overview(BaseModel):
    model: str | None
    tags: list[str]
    layers: Layers
    guessed_layers: list[str] = Field(
        description="Those that the model writes; `alternatives` are of the first."
    )
    progress: Progress
    has_suspects: bool = Field(description="Whether an audit has been made.")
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


class PlacedEdit(BaseModel):
    id: int = Field(ge=0, lt=SQLITE_INTEGERS, description="The sentence's.")
    revision: int
    edit: SetTag | SetSpan = Field(discriminator="action")


class EditsRequest(BaseModel):
    edits: list[PlacedEdit] = Field(min_length=1, max_length=1000)
    author: Author = ""


class TextRequest(BaseModel):
    name: TextName | None = None
    removed: bool | None = None
    author: Author = ""


class UndoRequest(BaseModel):
    author: Author = ""


class TagsRequest(BaseModel):
    add: list[Name] = []
    remove: list[Name] = []


class ModelRequest(BaseModel):
    file: str = Field(description="That of one of the project's `models`.")


def review_routes(bench: Workbench, router: APIRouter) -> None:
    learner = Learner(bench)
    finding_routes(bench, learner, router)

    @router.get("/api/project")
    def overview(author: Author = "") -> Overview:
        """The model, the tagset, how much is checked, and how retraining is going."""
        training = bench.trainer.status  # first, so that "done" never comes with the old model
        with open_project(bench.path) as project:
            progress, history, settings = project.progress(), History(project, author), project.settings()
            layers, model = Layers.of(settings), bench.model
            return Overview(
                model=model.path.name if model else None,
                tags=bench.tags(project),
                layers=layers,
                guessed_layers=list(map(layers.own, model.writes if model else ())),
                progress=progress,
                has_suspects=learner.suspects is not None,
                training=training,
                training_data=learner.describe_training_data(progress.checked_words),
                models=records(settings),
                model_digest=settings.get("model_digest"),
                undo=history.upcoming("undo"),
                redo=history.upcoming("redo"),
            )

    text_body = {"requestBody": {"content": {"text/plain": {"schema": {"type": "string"}}}}}

    @router.post("/api/texts", openapi_extra=text_body)
    @router.post(FILES_PATH, openapi_extra=text_body)
    async def add_text(
        request: Request,
        author: Author = "",
        name: TextName = "",
        format: Annotated[
            str | None, Query(description="By default it is recognised; `text` is raw.")
        ] = None,
        checked: Annotated[bool, Query(description="Whether people gave any tags that it has.")] = True,
        duplicates: Duplicates = "add",
    ) -> Added:
        """Add the body as a text: raw text, or a corpus in any format. /api/files takes a larger one."""
        upload = Upload(name, await request.body(), room_for(request.url.path), format, checked)
        return await run_in_threadpool(bench.add_text, upload, author, duplicates)

    @router.get("/api/texts")
    def list_texts() -> list[Text]:
        """Each text, with how much of it is checked."""
        with open_project(bench.path) as project:
            return project.texts()

    @router.post("/api/texts/{id}")
    def change_text(id: Id, request: TextRequest) -> list[Text]:
        """Rename a text, remove it, or bring it back."""
        bench.change_text(id, request.name, request.removed, request.author)
        return list_texts()

    @router.get("/api/sentences/{id}")
    def get_sentence(id: Id) -> SentenceInContext:
        """A sentence, with its neighbours' text."""
        with open_project(bench.path) as project:
            sentence = project.sentence(id)
            if sentence is None:
                raise HTTPException(404, "there is no such sentence")
            before, after = project.before(id), project.sentence(sentence.end)
        model = bench.model
        has_odds = model and model.writes[model.tagger.layer] == "tags"
        return SentenceInContext(
            sentence=sentence,
            before=before.text if before and before.end == id else "",
            after=after.text if after else "",
            alternatives=alternatives(model.tagger, sentence.forms) if model and has_odds else [],
        )

    @router.post("/api/sentences/{id}")
    def edit_sentence(id: Id, request: EditRequest) -> list[Sentence]:
        """Make one edit. It is on the disk when the reply, the sentences that resulted, comes."""
        return bench.edit([(id, request.revision, request.edit)], request.author)

    @router.post("/api/edits")
    def edit_many(request: EditsRequest) -> list[Sentence]:
        """Tag words in many sentences, all or none, as one change to undo."""
        return bench.edit([(each.id, each.revision, each.edit) for each in request.edits], request.author)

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

    @router.post("/api/audit")
    def start_audit() -> Overview:
        """Start looking for mistakes among people's tags. /api/suspects then lists them."""
        learner.audit()
        return overview()

    @router.post("/api/model")
    def choose_model(request: ModelRequest) -> Overview:
        """Put another of the project's models to use. /api/project tells when it has retagged."""
        bench.return_to(request.file)
        return overview()

    @router.get("/api/export", response_class=Response)
    def download(
        format: str = "conllu",
        content: Content = "checked",
        text: InText = None,
        apart: Annotated[bool, Query(description="Give a zip archive with a file for each text.")] = False,
    ) -> Response:
        """A corpus file: the checked sentences, all with human tags only, or all with machine tags too.

        The header X-Left-Out names any layers that the format has no room for.
        """
        with open_project(bench.path) as project:
            exporter, sentences = bench.exporter(project), project.everything(text)
            names = {each.id: each.name for each in project.texts()}
        name, data, left_out = exporter.download(sentences, names, format, content, apart)
        headers = {
            "Content-Disposition": f'attachment; filename="{name}"',
            "X-Left-Out": quote(", ".join(left_out)),
        }
        return Response(data, media_type="application/octet-stream", headers=headers)
