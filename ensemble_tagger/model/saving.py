"""Writing the model file: a ZIP archive of `model.json` and NumPy arrays."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger import __version__
from ensemble_tagger.engine.keys import digest
from ensemble_tagger.errors import ModelError
from ensemble_tagger.limits import MAX_MODEL_BYTES, MAX_MODEL_JSON_BYTES
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.names import TAGGERS
from ensemble_tagger.model.options import Configurable
from ensemble_tagger.outputs.named import MODEL, named_output

FORMAT = "ensemble-tagger model"
FORMAT_VERSION = 2
MANIFEST = "model.json"


def save(tagger: Any, path: str | os.PathLike[str]) -> None:
    packer = _Packer()
    model = packer.pack(tagger)
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": __version__}
    try:
        text = json.dumps({**manifest, "model": model, "inventories": packer.inventories}, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ModelError(f"a model file holds only JSON and arrays: {error}") from error
    check_size(len(text), len(text) + sum(array.nbytes + 4096 for array in packer.arrays.values()), path)
    with named_output(path, MODEL) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal models give equal files.
        archive.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED, 1)
        for name, array in packer.arrays.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            # Dense weights hardly shrink, and inflating them would slow every start.
            sparse = np.count_nonzero(array) < array.size / 4
            method = zipfile.ZIP_DEFLATED if sparse else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content.getbuffer(), method, 1)


def check_size(json_bytes: int, all_bytes: int, path: object) -> None:
    for size, limit in ((json_bytes, MAX_MODEL_JSON_BYTES), (all_bytes, MAX_MODEL_BYTES)):
        if size > limit:
            raise ModelError(
                f"the model {path} is too large: it unpacks to {size:,} bytes; the limit is {limit:,}"
            )


class _Packer:
    """Turns state into JSON. Keys that start with `$` refer to what JSON cannot hold."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.inventories: list[Any] = []
        self._numbers: dict[Inventory, int] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, Configurable):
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

    def _pack_tagger(self, tagger: Any) -> dict[str, Any]:
        if TAGGERS.name_of(type(tagger)) is None:
            raise ModelError(f"{type(tagger).__name__} cannot be saved until register_tagger gives it a name")
        if tagger.inventory not in self._numbers:
            alike = [number for other, number in self._numbers.items() if other.has_text_of(tagger.inventory)]
            own = (
                tagger.inventory.layer_state() | {"text": alike[0]} if alike else tagger.inventory.get_state()
            )
            self._numbers[tagger.inventory] = len(self.inventories)
            self.inventories.append(self.pack(own))
        state = self.pack(tagger.get_state())
        if tagger.outdated_:
            raise ModelError(
                "the tagger's options have changed since it was trained: call fit again before save"
            )
        spec = portable(tagger.saved_spec())
        return {"spec": spec, "inventory": self._numbers[tagger.inventory], "state": state}


def portable(spec: Any) -> Any:
    """A spec without what belongs to this machine: numbers of cores, and where its folders lie."""
    if isinstance(spec, list):
        return list(map(portable, spec))
    if not (isinstance(spec, dict) and "type" in spec):
        return spec
    options = {name: portable(value) for name, value in spec.items() if name != "n_jobs"}
    if isinstance(language := options.get("language"), str):
        options["language"] = Path(language).name
    if file := {"saved": "model", "borrowed": "source"}.get(spec["type"]):
        options[file] = Path(options[file]).name
    return options
