"""A run's folder, which gets the whole of a run's results or is left as it was."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ensemble_tagger.errors import DataError

CONFIG_HEADER = "# Written by `ensemble-tagger run`, with every default filled in.\n"
METRICS = "metrics.json"


@contextlib.contextmanager
def results_folder(out: Path) -> Iterator[Path]:
    """Give a draft folder, whose files replace an earlier run's in `out` if the block ends without an error.

    Other files in `out` are left alone.
    """
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        config = out / "config.yaml"
        if config.exists() and not config.read_bytes().startswith(CONFIG_HEADER.strip().encode()):
            raise DataError(f"{config} was not written by a run, and would be replaced; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as draft:
            Path(draft, "new").mkdir()
            yield Path(draft, "new")
            _swap(Path(draft, "new"), out, Path(draft, "old"))
    except OSError as error:
        raise DataError(f"cannot write the results to {out}: {error.strerror or error}") from error
    finally:
        _remove_if_empty(created)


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
