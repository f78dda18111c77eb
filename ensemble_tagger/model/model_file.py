"""The model file: a ZIP archive of `model.json` and NumPy arrays. Loading runs no code from it."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger import __version__
from ensemble_tagger.engine.keys import digest
from ensemble_tagger.errors import ConfigError, LanguageError, ModelError
from ensemble_tagger.limits import MAX_MODEL_BYTES, MAX_MODEL_JSON_BYTES
from ensemble_tagger.model.registry import make_tagger, name_of
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import Inventory
from ensemble_tagger.outputs.named import MODEL, named_output

FORMAT = "ensemble-tagger model"
FORMAT_VERSION = 1

_MANIFEST = "model.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError, AttributeError,
    LookupError, TypeError, ValueError,
)  # fmt: skip


def save(tagger: Tagger, path: str | os.PathLike[str]) -> None:
    packer = _Packer()
    model = packer.pack(tagger)
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": __version__}
    try:
        text = json.dumps({**manifest, "model": model, "inventories": packer.inventories}, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ModelError(f"a model file holds only JSON and arrays: {error}") from error
    _check_size(len(text), len(text) + sum(array.nbytes + 4096 for array in packer.arrays.values()), path)
    with named_output(path, MODEL) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED, 1)
        for name, array in packer.arrays.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            # Dense weights hardly shrink, and inflating them would slow every start.
            sparse = np.count_nonzero(array) < array.size / 4
            method = zipfile.ZIP_DEFLATED if sparse else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content.getbuffer(), method, 1)


def load(path: str | os.PathLike[str]) -> Tagger:
    """Open a model file."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ModelError(f"cannot open the model {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(
                archive.getinfo(_MANIFEST).file_size, sum(item.file_size for item in archive.infolist()), path
            )
            manifest = json.loads(_read(archive, _MANIFEST))
            if manifest["format"] != FORMAT or manifest["version"] < 1:
                raise ValueError("it has another format")
            if manifest["version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} was saved by a newer ensemble-tagger ({manifest.get('written_by')}, format "
                    f"{manifest['version']}); upgrade to open it"
                )
            tagger = _Unpacker(archive, manifest["inventories"]).unpack(manifest["model"])
            if not isinstance(tagger, Tagger):
                raise ValueError("it holds no tagger")
            return tagger
    except ModelError:
        raise
    except (ConfigError, LanguageError) as error:
        raise ModelError(f"cannot open the model {path}: {error}") from error
    except _DAMAGE as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path} is damaged, or not an ensemble-tagger model: {reason}") from error


def _check_size(json_bytes: int, all_bytes: int, path: object) -> None:
    for size, limit in ((json_bytes, MAX_MODEL_JSON_BYTES), (all_bytes, MAX_MODEL_BYTES)):
        if size > limit:
            raise ModelError(
                f"the model {path} is too large: it unpacks to {size:,} bytes; the limit is {limit:,}"
            )


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read no more than the size that the archive declares, whatever the entry inflates to."""
    item = archive.getinfo(name)
    if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses an unknown compression")
    with archive.open(item) as entry:
        return entry.read(item.file_size + 1)


class _Packer:
    """Turns state into JSON. Keys that start with `$` refer to what JSON cannot hold."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.inventories: list[Any] = []
        self._numbers: dict[Inventory, int] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, Tagger):
            return {"$tagger": self._pack_tagger(value)}
        if isinstance(value, np.ndarray):
            if value.dtype.kind not in "biuf":
                raise ModelError(f"a model file holds only arrays of numbers, not of {value.dtype}")
            name = f"arrays/{digest(value)}.npy"  # members' equal arrays are stored once
            self.arrays[name] = value
            return {"$array": name}
        if isinstance(value, Mapping):
            if not all(isinstance(key, str) for key in value):
                raise ModelError(
                    "a model file holds only JSON and arrays: the keys of a mapping must be strings"
                )
            packed = {key: self.pack(item) for key, item in value.items()}
            return {"$mapping": packed} if any(key.startswith("$") for key in packed) else packed
        if isinstance(value, list | tuple):
            return [self.pack(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    def _pack_tagger(self, tagger: Tagger) -> dict[str, Any]:
        if name_of(type(tagger)) is None:
            raise ModelError(f"{type(tagger).__name__} cannot be saved until register_tagger gives it a name")
        if tagger.inventory not in self._numbers:
            self._numbers[tagger.inventory] = len(self.inventories)
            self.inventories.append(self.pack(tagger.inventory.get_state()))
        state = self.pack(tagger.get_state())
        if tagger.outdated_:
            raise ModelError(
                "the tagger's options have changed since it was trained: call fit again before save"
            )
        spec = _portable(tagger.spec(defaults=True))
        return {"spec": spec, "inventory": self._numbers[tagger.inventory], "state": state}


def _portable(spec: Any) -> Any:
    """A spec without what belongs to this machine: numbers of cores, and where language folders lie."""
    if isinstance(spec, list):
        return list(map(_portable, spec))
    if not (isinstance(spec, dict) and "type" in spec):
        return spec
    options = {name: _portable(value) for name, value in spec.items() if name != "n_jobs"}
    if isinstance(language := options.get("language"), str):
        options["language"] = Path(language).name
    return options


class _Unpacker:
    def __init__(self, archive: zipfile.ZipFile, inventories: list[Any]) -> None:
        self._archive = archive
        self._arrays: dict[str, NDArray[Any]] = {}
        self._inventories = [Inventory.from_state(self.unpack(state)) for state in inventories]

    def unpack(self, value: Any) -> Any:
        match value:
            case {"$tagger": saved}:
                inventory = self._inventories[saved["inventory"]]
                return make_tagger(saved["spec"]).restore(inventory, self.unpack(saved["state"]))
            case {"$array": name}:
                if name not in self._arrays:
                    self._arrays[name] = _parse_array(_read(self._archive, name))
                return self._arrays[name]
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
