"""A run's folder, which gets the whole of a run's results or is left as it was."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ensemble_tagger.errors import DataError
from ensemble_tagger.files import checksum
from ensemble_tagger.outputs.folder import OutputFolder

CONFIG_HEADER = "# Written by `ensemble-tagger run`, with every default filled in.\n"
CONFIG = "config.yaml"
METRICS = "metrics.json"
MODEL = "model.etm"
REPORT = "report.html"

_STAMP = "run"
_COPYING_SECONDS = 2  # the files of a folder that was copied get their times in any order


@contextlib.contextmanager
def results_folder(out: Path) -> Iterator[Path]:
    """Give a draft folder, whose files replace an earlier run's in `out` if the block ends without an error.

    Other files in `out` are left alone. One that is in the way is refused, if possible before the block.
    """
    with contextlib.ExitStack() as cleanup:
        with writing_to(out):
            outputs = OutputFolder(out)
            if not outputs.names(_STAMP):
                _adopt_unrecorded_run(outputs)
            outputs.check(dict.fromkeys([CONFIG, METRICS, MODEL, REPORT, *outputs.names(_STAMP)]))
            cleanup.callback(_remove_if_empty, [each for each in (out, *out.parents) if not each.exists()])
            out.mkdir(parents=True, exist_ok=True)
            draft = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".draft-", dir=out)))
            (draft / "new").mkdir()
        yield draft / "new"
        with writing_to(out):
            _swap(draft / "new", outputs, draft / "old")


@contextlib.contextmanager
def writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot write the results to {out}: {error.strerror or error}") from error


def _swap(new: Path, outputs: OutputFolder, old: Path) -> None:
    """Move the earlier results aside and the new ones in. `metrics.json` leaves first and comes last."""
    files = [file.relative_to(new) for file in new.rglob("*") if file.is_file()]
    files.sort(key=lambda file: file.name == METRICS)
    out = outputs.path
    stale = {Path(name) for name in outputs.names(_STAMP) if not outputs.objection(name)} - set(files)
    outputs.claim({file.as_posix(): checksum(new / file) for file in files}, _STAMP)
    moves = [(out / file, old / file) for file in [*reversed(files), *stale] if (out / file).is_file()]
    moves += [(new / file, out / file) for file in files]
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
    finally:
        outputs.tidy()
        _remove_if_empty(
            sorted({out / folder for file in [*files, *stale] for folder in file.parents[:-1]})[::-1]
        )


def _adopt_unrecorded_run(outputs: OutputFolder) -> None:
    """Version 0.1.0 kept no checksums. Its `metrics.json` lists its files, and was written after them."""
    out = outputs.path
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        if (out / CONFIG).read_bytes().startswith(CONFIG_HEADER.strip().encode()):
            finished = (out / METRICS).stat().st_mtime + _COPYING_SECONDS
            for name in [*json.loads((out / METRICS).read_bytes())["files"], METRICS, MODEL]:
                if (out / name).is_file():
                    is_untouched = (out / name).stat().st_mtime <= finished
                    outputs.adopt(name, _STAMP, checksum(out / name) if is_untouched else "")


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
