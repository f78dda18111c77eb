"""Any treebank of Universal Dependencies, by its repository's name."""

import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from ensemble_tagger import limits
from ensemble_tagger.corpus.downloads import cache_folder, download
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import atomic_write

RELEASE = "2.16"

is_treebank_name = re.compile(r"UD_[A-Za-z_]+-[A-Za-z0-9]+").fullmatch

# A large split comes in parts, such as ru_syntagrus-ud-train-a.conllu.
_FILE = re.compile(r"(?P<code>\w+)-ud-(?P<split>train|dev|test)(?:-[\w-]+)?\.conllu")
_SPLITS = ("train", "dev", "test")
_SENTENCE_END = re.compile(rb"(?<=\n\n)")


def treebank_paths(name: str, own_folder: Path | None) -> dict[str, Path]:
    """The file of each split: from the user's copy of the treebank, or else from the pinned release."""
    cached = cache_folder("datasets") / f"ud-{RELEASE}" / name
    if own_folder and (parts := _parts(own_folder)):
        if {"train", "test"} <= parts.keys() and all(len(each) == 1 for each in parts.values()):
            return {split: own_folder / file.name for split, [file] in parts.items()}
        return _unpack(name, own_folder, cache_folder("datasets") / "own" / name)
    parts = _parts(cached)
    if "train" in parts:
        return {split: cached / file.name for split, [file] in parts.items()}
    logging.getLogger(__name__).warning("Downloading %s, from release %s.", name, RELEASE)
    archive = download(
        "https://github.com",
        f"UniversalDependencies/{name}/archive/refs/tags/r{RELEASE}.zip",
        cached / "release.zip",
        None,
        f"Release {RELEASE} has no such treebank; https://universaldependencies.org lists their names",
    )
    try:
        with zipfile.ZipFile(archive) as opened:
            most = max(limits.GZIP_RATIO_FREE_BYTES, limits.MAX_GZIP_RATIO * archive.stat().st_size)
            if sum(member.file_size for member in opened.infolist()) > most:
                raise zipfile.BadZipFile(f"it unpacks to over {limits.MAX_GZIP_RATIO} times its size")
            [root] = zipfile.Path(opened).iterdir()
            paths = _unpack(name, root, cached)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"the download of {name} is damaged ({error}), so it was deleted") from error
    finally:
        archive.unlink(missing_ok=True)
    logging.getLogger(__name__).warning("The licence of %s: %s.", name, licence_in(cached))
    return paths


def licence_in(folder: Traversable) -> str:
    return _stated(folder, "License") or "see the treebank's LICENSE.txt"


def _stated(folder: Traversable, key: str) -> str | None:
    """A line of the metadata that every treebank's README ends with."""
    found = re.search(rf"^{key}: *(.{{1,100}}?)\s*$", _readme(folder).decode(errors="replace"), re.MULTILINE)
    return found and found[1]


def _readme(folder: Traversable) -> bytes:
    files = (folder.joinpath(name) for name in ("README.md", "README.txt"))
    return next((file.read_bytes() for file in files if file.is_file()), b"")


def _parts(folder: Traversable) -> dict[str, list[Traversable]]:
    files = sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []
    named = [(found["split"], file) for file in files if (found := _FILE.fullmatch(file.name))]
    parts = {split: [file for its, file in named if its == split] for split in _SPLITS}
    return {split: files for split, files in parts.items() if files}


def _unpack(name: str, source: Traversable, folder: Path) -> dict[str, Path]:
    """One file for each split. A treebank without training text gives the first four fifths of its test."""
    parts = _parts(source)
    if "test" not in parts:
        raise DataError(f"{name} has no test file in CoNLL-U, as every released treebank has")
    if _stated(source, "Includes text") == "no":
        raise DataError(f"{name} is published without its words; its README says how to get them")
    contents: dict[str, Iterator[bytes]] = {
        split: (file.read_bytes() for file in files) for split, files in parts.items()
    }
    if "train" not in parts:
        sentences = _SENTENCE_END.split(b"".join(contents["test"]).replace(b"\r\n", b"\n").rstrip() + b"\n\n")
        cut = (len(sentences) - 1) * 4 // 5
        contents |= {"train": iter(sentences[:cut]), "test": iter(sentences[cut:])}
    code = parts["test"][0].name.partition("-")[0]
    paths = {split: folder / f"{code}-ud-{split}.conllu" for split in _SPLITS if split in contents}
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / "README.md": iter([_readme(source)])}
    files |= {
        paths[split]: contents[split] for split in reversed(paths)
    }  # train comes last, and marks it done
    for path, pieces in files.items():
        with atomic_write(path) as file:
            file.writelines(pieces)
    return paths
