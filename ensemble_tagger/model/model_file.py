"""Opening a model file, which runs no code from it."""

import io
import json
import math
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.errors import ConfigError, LanguageError, ModelError
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.saving import FORMAT, FORMAT_VERSION, MANIFEST, check_size
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.upgrade import upgraded

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError, AttributeError,
    LookupError, TypeError, ValueError,
)  # fmt: skip


def load(path: str | os.PathLike[str]) -> Tagger:
    """Open a model file."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ModelError(f"cannot open the model {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            check_size(
                archive.getinfo(MANIFEST).file_size, sum(item.file_size for item in archive.infolist()), path
            )
            manifest = json.loads(_read(archive, MANIFEST))
            if manifest["format"] != FORMAT or manifest["version"] < 1:
                raise ValueError("it has another format")
            if manifest["version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} was saved by a newer ensemble-tagger ({manifest.get('written_by')}, format "
                    f"{manifest['version']}); upgrade to open it"
                )
            manifest = upgraded(manifest)
            tagger = _Unpacker(archive, manifest["inventories"]).unpack(manifest["model"])
            if not isinstance(tagger, Tagger):
                raise ValueError("it holds no tagger")
            tagger.loaded_from_ = Path(path).name
            return tagger
    except ModelError:
        raise
    except (ConfigError, LanguageError) as error:
        raise ModelError(f"cannot open the model {path}: {error}") from error
    except _DAMAGE as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path} is damaged, or not an ensemble-tagger model: {reason}") from error


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read no more than the size that the archive declares, whatever the entry inflates to."""
    item = archive.getinfo(name)
    if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses an unknown compression")
    with archive.open(item) as entry:
        return entry.read(item.file_size + 1)


class _Unpacker:
    def __init__(self, archive: zipfile.ZipFile, inventories: list[Any]) -> None:
        self._archive = archive
        self._arrays: dict[str, NDArray[Any]] = {}
        self._inventories: list[Inventory] = []
        for state in map(self.unpack, inventories):
            alike = self._inventories[state["text"]] if "text" in state else None
            self._inventories.append(alike.with_layer_state(state) if alike else Inventory.from_state(state))

    def unpack(self, value: Any) -> Any:
        match value:
            case {"$tagger": saved}:
                inventory = self._inventories[saved["inventory"]]
                return make_tagger(saved["spec"]).restore(inventory, self.unpack(saved["state"]))
            case {"$array": name}:
                if name not in self._arrays:
                    self._arrays[name] = _parse_array(_read(self._archive, name))
                array = self._arrays[name]
                return array[:, : value["columns"]] if "columns" in value else array
            case {"$mapping": mapping} | (dict() as mapping):
                return {key: self.unpack(item) for key, item in mapping.items()}
            case list():
                return [self.unpack(item) for item in value]
        return value


def _parse_array(content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    # NumPy would set aside whatever memory the header asks for.
    if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise ValueError("an array does not match its header")
    stream.seek(0)
    array: NDArray[Any] = np.load(stream, allow_pickle=False)
    return array
