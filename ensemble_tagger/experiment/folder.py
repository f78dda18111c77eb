"""A run's folder, which gets the whole of a run's results or is left as it was."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ensemble_tagger.errors import DataError

CONFIG_HEADER = "# Written by `ensemble-tagger run`, with every default filled in.\n"
CONFIG = "config.yaml"
METRICS = "metrics.json"
MODEL = "model.etm"
REPORT = "report.html"


@contextlib.contextmanager
def results_folder(out: Path) -> Iterator[Path]:
    """Give a draft folder, whose files replace an earlier run's in `out` if the block ends without an error.

    Other files in `out` are left alone.
    """
    with contextlib.ExitStack() as cleanup:
        with writing_to(out):
            config = out / CONFIG
            if config.exists() and not config.read_bytes().startswith(CONFIG_HEADER.strip().encode()):
                raise DataError(f"{config} would be replaced, but no run wrote it; choose another --out")
            cleanup.callback(_remove_if_empty, [each for each in (out, *out.parents) if not each.exists()])
            out.mkdir(parents=True, exist_ok=True)
            draft = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".draft-", dir=out)))
            (draft / "new").mkdir()
        yield draft / "new"
        with writing_to(out):
            _swap(draft / "new", out, draft / "old")


@contextlib.contextmanager
def writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot write the results to {out}: {error.strerror or error}") from error


def _swap(new: Path, out: Path, old: Path) -> None:
    """Move the earlier results aside and the new ones in. `metrics.json` leaves first and comes last."""
    files = [file.relative_to(new) for file in new.rglob("*") if file.is_file()]
    files.sort(key=lambda file: file.name == METRICS)
    stale = _earlier_exports(out) - set(files)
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
        _remove_if_empty(
            sorted({out / folder for file in [*files, *stale] for folder in file.parents[:-1]})[::-1]
        )


def _earlier_exports(out: Path) -> set[Path]:
    """The tables and figures that the earlier run listed as its own."""
    try:
        listed = set(json.loads((out / METRICS).read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    present = (file.relative_to(out) for kind in ("tables", "figures") for file in out.glob(f"{kind}/*/*"))
    return {file for file in present if file.as_posix() in listed}


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
