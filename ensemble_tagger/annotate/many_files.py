"""Tagging many files: resumably into a folder, and on a cluster."""

import glob
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import fields
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from ensemble_tagger import __version__
from ensemble_tagger.annotate.cluster import use_cluster
from ensemble_tagger.annotate.streams import FileTagger, Tagged
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.catalogue import FORMATS, format_name
from ensemble_tagger.corpus.output_file import packed_as_named
from ensemble_tagger.corpus.reading import corpus_files
from ensemble_tagger.errors import ConfigError, DataError
from ensemble_tagger.files import (
    FileOrStream,
    FilePath,
    checksum,
    draft_of,
    new_draft,
    reading,
    remove_drafts,
    suffix_of,
    writing,
)
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.outputs.folder import OutputFolder
from ensemble_tagger.progress import track

_ERRORS_SHOWN = 10
_RECORD = ".tagged.jsonl"


class FolderReport(NamedTuple):
    """The outputs that a run wrote, and those that it found up to date."""

    written: list[Path]
    skipped: list[Path]


class _Job(NamedTuple):
    """A `FileTagger` in a form that is cheap to send, and that changes whenever its results might."""

    options: str
    digests: tuple[str, ...]

    @classmethod
    def of(cls, tagger: FileTagger) -> "_Job":
        if isinstance(tagger.model, Tagger):
            raise ConfigError("tagging many files needs the model's file: save the model, and give its path")
        options = {field.name: getattr(tagger, field.name) for field in fields(tagger)}
        for name in ("model", "lexicon"):
            if isinstance(options[name], str | os.PathLike):
                options[name] = str(Path(options[name]).absolute())
        if isinstance(options["lexicon"], Mapping):
            options["lexicon"] = dict(options["lexicon"])
        return cls(json.dumps(options, default=sorted), (__version__, *map(checksum, tagger.own_files)))


@lru_cache(maxsize=1)
def _tagger_of(job: _Job) -> FileTagger:
    """A worker opens the model once for all of its files."""
    return FileTagger(**json.loads(job.options))


def tag_folder(
    tagger: FileTagger, inputs: FilePath | Iterable[FilePath], folder: FilePath, scheduler: str | None = None
) -> FolderReport:
    """Tag each input into a file of its own under `folder`, unless that is up to date.

    A file that was edited, or that no run wrote, is never replaced. Neither that nor an input that cannot
    be tagged stops the others; they are named in a `DataError` at the end.
    """
    folder = Path(folder)
    job = _Job.of(tagger)
    sources = _plan(tagger, [inputs] if isinstance(inputs, str | os.PathLike) else inputs, folder)
    stamps = {name: _stamp(job, source) for name, source in sources.items()}
    outputs = OutputFolder(folder, _RECORD)
    due = [name for name in sources if outputs.stamp_of(name) != stamps[name]]
    failures = {name: objection for name in due if (objection := outputs.objection(name))}
    due = [name for name in due if name not in failures]
    if due:
        _ = _tagger_of(job).annotator  # a wrong model or lexicon is one mistake, not one for each file
        tasks = [delayed(_draft)(job, sources[name].absolute(), folder.absolute(), name) for name in due]
        with use_cluster(scheduler), ExitStack() as cleanup:
            outputs.make()
            for each in {(folder / name).parent for name in due}:
                cleanup.callback(remove_drafts, each)
            results = Parallel(return_as="generator_unordered", batch_size=1)(tasks)
            for name, draft in track(results, "Tagging", total=len(due)):
                if (
                    failure := draft
                    if isinstance(draft, str)
                    else _accept(draft, outputs, name, stamps[name])
                ):
                    failures[name] = failure
        outputs.tidy()
    _report([failures[name] for name in sources if name in failures], len(sources))
    return FolderReport(
        [folder / name for name in due], [folder / name for name in sorted({*sources} - {*due})]
    )


def tag_in_place(tagger: FileTagger, inputs: Iterable[FilePath]) -> None:
    """Change the tags inside each file. One that is refused does not stop the others."""
    files, failures = corpus_files(inputs), []
    _ = tagger.annotator  # a wrong model or lexicon is one mistake, not one for each file
    for file in files:
        try:
            tagger.tag(file, file, overwrite_input=True)
        except (DataError, ConfigError) as error:
            if len(files) == 1:
                raise
            failures.append(_failure(str(file), error))
    _report(failures, len(files))


def _failure(source: str, error: Exception) -> str:
    return str(error) if source in str(error) else f"{source}: {error}"


def _report(failures: list[str], total: int) -> None:
    if failures:
        heading = f"{len(failures):,} of {total:,} files were not tagged:"
        raise DataError("\n  ".join([heading, *failures[:_ERRORS_SHOWN]]))


class _Draft(NamedTuple):
    """An output that waits beside its place. Workers leave drafts, so that one process keeps the record."""

    path: Path
    checksum: str
    flaws: Flaws


def _draft(job: _Job, source: Path, folder: Path, name: str) -> tuple[str, _Draft | str]:
    """Give the output's name, and its draft or why the input could not be tagged."""
    tagger, path = _tagger_of(job), draft_of(folder / name)
    flaws = Flaws(tagger.strict)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with new_draft(path, folder / name) as file, packed_as_named(file, name) as stream:
            tagger.write_stream(tagger.read(source, flaws), stream, name, [source])
    except (DataError, ConfigError, OSError) as error:
        return name, _failure(str(source), error)
    return name, _Draft(path, checksum(path), flaws)


def _accept(draft: _Draft, outputs: OutputFolder, name: str, stamp: str) -> str | None:
    """Put a draft in its place, or say why not: the file there may have been edited while we worked."""
    try:
        outputs.claim({name: draft.checksum}, stamp)
        with writing(outputs.path / name):
            draft.path.replace(outputs.path / name)
    except DataError as error:
        return str(error)
    draft.flaws.warn()
    return None


def _stamp(job: _Job, source: Path) -> str:
    with reading(source):
        status = source.stat()
    return hashlib.sha256(json.dumps([job, status.st_size, status.st_mtime_ns]).encode()).hexdigest()[:32]


def _plan(tagger: FileTagger, inputs: Iterable[FilePath], folder: Path) -> dict[str, Path]:
    """Each output's name within the folder, and its input."""
    sources: dict[str, Path] = {}
    for source, relative in _found(inputs, folder.resolve()):
        name = _output_name(relative, tagger.to)
        if sources.setdefault(name, source).resolve() != source.resolve():
            raise DataError(
                f"{sources[name]} and {source} would both be written to {folder / name}. "
                "Rename one, or give a folder that holds both"
            )
    read = {Path(file).resolve() for file in (*sources.values(), *tagger.own_files)}
    for name in sources:
        if (folder / name).resolve() in read:
            raise DataError(f"{folder / name} is also an input; choose another folder")
    return sources


def _found(inputs: Iterable[FilePath], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file, with its path below the folder that it was found in. Earlier outputs are no inputs."""
    for given in inputs:
        root = Path(os.path.expanduser(given))  # noqa: PTH111 (pathlib's raises for an unknown user)
        files = [Path(str(file)) for file in corpus_files(given)]
        if files == [root]:
            root = root.parent
        elif not root.is_dir():
            root = Path(*takewhile(lambda part: not glob.has_magic(part), root.parts))
        holds_outputs = root.resolve() in folder.parents
        for file in files:
            if not (holds_outputs and folder in file.resolve().parents):
                yield file, file.relative_to(root)


def _output_name(relative: Path, to: str | None) -> str:
    """The input's name, with the suffix of the format that was asked for."""
    name = relative.as_posix()
    if to is None:
        return name
    packed = ".gz" if name.lower().endswith(".gz") else ""
    return name[: len(name) - len(suffix_of(name) + packed)] + FORMATS[format_name(to)].suffix + packed


def tag_on_cluster(
    tagger: FileTagger, inputs: Iterable[FilePath], output: FileOrStream, scheduler: str
) -> None:
    """`FileTagger.tag`, with each file tagged whole by a worker and sent back."""
    job, files = _Job.of(tagger), corpus_files(inputs)

    def batches() -> Iterator[Tagged]:
        tasks = [delayed(_read_whole)(job, Path(str(file)).absolute()) for file in files]
        for tagged, flaws in Parallel(return_as="generator", batch_size=1)(tasks):
            yield from tagged
            flaws.warn()

    with use_cluster(scheduler):
        tagger.write(batches(), output, files)


def _read_whole(job: _Job, source: Path) -> tuple[list[Tagged], Flaws]:
    tagger = _tagger_of(job)
    flaws = Flaws(tagger.strict)
    return list(tagger.read(source, flaws)), flaws
