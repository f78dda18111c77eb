"""Finding a pretrained model's files, on the Hugging Face hub or in a folder."""

import functools
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ensemble_tagger.errors import EnsembleTaggerError, ModelError

DEFAULT_MODEL = "FacebookAI/xlm-roberta-base"

_MODEL_FILES = {".bin", ".json", ".model", ".safetensors", ".txt"}


def pinned(name: str, revision: str | None) -> tuple[str, str]:
    """A model's full name, with the hub's commit or a digest of its folder; by default the newest."""
    if not Path(name).is_dir():
        return name, _commit(name, revision)
    folder = Path(name).resolve()
    files = sorted(path for path in folder.glob("*") if path.suffix in _MODEL_FILES)
    found = _digest(tuple((path, path.stat().st_mtime_ns) for path in files))
    if revision and revision != found:
        raise ModelError(f"the encoder in {folder} has changed: its revision is {found}, not {revision}")
    return str(folder), found


def model_file(name: str, revision: str | None, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name, file)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, file, revision=revision))


@functools.cache
def _commit(name: str, revision: str | None) -> str:
    return model_file(name, revision, "config.json").parent.name


@functools.cache
def _digest(files_and_times: tuple[tuple[Path, int], ...]) -> str:
    summary = hashlib.sha256()
    for path, _ in files_and_times:
        with path.open("rb") as file:
            summary.update(hashlib.file_digest(file, "sha256").digest())
    return summary.hexdigest()[:40]


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Word the libraries' many errors as one."""
    try:
        yield
    except EnsembleTaggerError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot open the encoder {name!r}, as a folder or a hub name: {reason}") from error
