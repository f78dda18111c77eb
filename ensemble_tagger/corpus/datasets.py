"""Named datasets: found under `ENSEMBLE_TAGGER_DATA`, or else downloaded once and checked."""

import io
import logging
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.downloads import cache_folder as cache_folder
from ensemble_tagger.corpus.downloads import download
from ensemble_tagger.corpus.ltrc import read_ltrc
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.corpus.treebanks import is_treebank_name, licence_in, treebank_paths
from ensemble_tagger.corpus.writing import write_corpus
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.files import FilePath
from ensemble_tagger.progress import track

_GITHUB = "https://raw.githubusercontent.com"
# NLTK's data has no releases to pin, so only the checksum pins these.
_NLTK = "nltk/nltk_data/gh-pages/packages/corpora"
_MASAKHANE = "masakhane-io/masakhane-pos/a42273eb27d37f3dedfc3914bfccb88199e10454/data"
_MASAKHANER = "masakhane-io/masakhane-ner/ba5843cd08aa491d5f96a5e809e71eb9ec461391/data"
_UD = "UniversalDependencies/UD_"


@dataclass(frozen=True)
class Dataset:
    name: str
    train: Corpus
    dev: Corpus | None
    test: Corpus
    paths: dict[str, Path]


@dataclass(frozen=True)
class _Published:
    """Where a dataset is published. One without splits is a `download` that `split` cuts in two."""

    location: str  # owner/repository/commit/folder
    licence: str
    pattern: str
    download: str = ""
    split: Callable[[Path], tuple[Corpus, Corpus]] | None = None

    def file_names(self) -> dict[str, str]:
        splits = ("train", "test") if self.split else ("train", "dev", "test")
        return {split: self.pattern.format(split) for split in splits}


def _members(archive: Path, pattern: str, format: str) -> Corpus:
    with zipfile.ZipFile(archive) as opened:
        names = sorted(name for name in opened.namelist() if re.fullmatch(pattern, name))
        return read_corpus([io.BytesIO(opened.read(name)) for name in names], format)


def _last_fifth_tests(corpus: Corpus) -> tuple[Corpus, Corpus]:
    cut = len(corpus) * 4 // 5
    return corpus[:cut], corpus[cut:]


def _split_brown(archive: Path) -> tuple[Corpus, Corpus]:
    corpus = _members(archive, r"brown/c[a-z]\d\d", "slash")
    return corpus[[index for index in range(len(corpus)) if index % 10]], corpus[::10]


def _split_conll2000(archive: Path) -> tuple[Corpus, Corpus]:
    return _members(archive, "conll2000/train.txt", "columns"), _members(
        archive, "conll2000/test.txt", "columns"
    )


_SHARE_ALIKE, _NOT_COMMERCIAL, _UNSTATED = "CC BY-SA 4.0", "CC BY-NC 4.0", "none stated"
_TREEBANKS = {
    "te_mtg": (
        "Telugu-MTG/fea14d143ec43ba42b0b82381b55fd509839a1a0",
        "CC BY-SA 4.0 in its licence file; CC BY-NC-SA 3.0 in its README",
    ),
    "ta_ttb": ("Tamil-TTB/afe55e0c8ee0e5bfdb2c1cdb287880a22d254b58", "CC BY-NC-SA 3.0"),
    "mr_ufal": ("Marathi-UFAL/c02a08246fdb6c99257d7c5bc6ef14f736a995bf", _SHARE_ALIKE),
    "hu_szeged": ("Hungarian-Szeged/8f08ba648e6f6345212a721b7cb1ad78c5924f0e", "CC BY-NC-SA 3.0"),
    "wo_wtb": ("Wolof-WTB/575a3ab64619a91de9950f01afb7c9f2d8cd28c4", _SHARE_ALIKE),
    "vi_vtb": ("Vietnamese-VTB/e8fa54835582fb5d0c767f19f0992675726fa084", _SHARE_ALIKE),
    "tr_imst": ("Turkish-IMST/bcd48daa9957794a9137d85a4e2a115cdcdd4b1a", "CC BY-NC-SA 4.0"),
}
# Each name starts with its language's code.
DATASETS = {
    **{
        name: _Published(_UD + commit, licence, name + "-ud-{}.conllu")
        for name, (commit, licence) in _TREEBANKS.items()
    },
    **{
        f"{code}_masakha": _Published(f"{_MASAKHANE}/{code}", _NOT_COMMERCIAL, "{}.txt")
        for code in ("yor", "swa")
    },
    **{
        f"{code}_ner": _Published(f"{_MASAKHANER}/{code}", _NOT_COMMERCIAL, "{}.txt")
        for code in ("swa", "wol", "yor")
    },
    "as_aspos": _Published("anononymus/AsPoS/8b3de4b51eb35c86fc3bd605e2d20cce8b64ed0f", _UNSTATED, "{}.txt"),
    "pa_puntb": _Published(
        _UD + "Punjabi-PunTB/9277a3bda2a7aa569f0342717f641b5a34377451",
        _SHARE_ALIKE,
        "{}.tsv",
        "pa_puntb-ud-test.conllu",
        lambda path: _last_fifth_tests(read_corpus(path)),
    ),
    "te_ltrc": _Published(
        "ltrc/telugu_treebank/ff5839984e4c291ce5b1707281acba72f89356d7",
        "CC BY-NC-SA 4.0",
        "{}.conllu",
        "iiit_hcu_intra_chunk_v1.conll",
        lambda path: _last_fifth_tests(read_ltrc(path)),
    ),
    "te_iiit": _Published(
        _NLTK,
        "distributed with permission",
        "{}.tsv",
        "indian.zip",
        lambda path: _last_fifth_tests(_members(path, "indian/telugu.pos", "underscore")),
    ),
    "en_brown": _Published(_NLTK, "non-commercial use", "{}.tsv", "brown.zip", _split_brown),
    "en_conll2000": _Published(_NLTK, _UNSTATED, "{}.txt", "conll2000.zip", _split_conll2000),
}


def load_dataset(name: str, column: str | None = None, strict: bool = False) -> Dataset:
    """Read a named dataset's `train`, `dev` (None if it has none) and `test` splits."""
    paths = dataset_paths(name)
    splits = {split: read_corpus(path, column=column, strict=strict) for split, path in paths.items()}
    return Dataset(name, splits["train"], splits.get("dev"), splits["test"], paths)


def is_dataset_name(name: str) -> bool:
    return name in DATASETS or bool(is_treebank_name(name))


def file_or_dataset(given: FilePath, split: str = "train", folder: Path = Path()) -> FilePath:
    """A path as it is or, where `folder` has nothing of that name, the file of `te_mtg` or `te_mtg:dev`."""
    name, _, chosen = os.fspath(given).partition(":")
    if not is_dataset_name(name) or os.path.lexists(folder / given):
        return given
    paths = dataset_paths(name)
    if (chosen or split) not in paths:
        raise ConfigError(f"{name} has no split {chosen or split!r}, only {', '.join(paths)}")
    return paths[chosen or split]


def dataset_paths(name: str) -> dict[str, Path]:
    """The file of each split, downloaded if need be."""
    folder = os.environ.get("ENSEMBLE_TAGGER_DATA")
    if is_treebank_name(name):
        return treebank_paths(name, Path(folder, name) if folder else None)
    if name not in DATASETS:
        other = "A treebank of Universal Dependencies may also be named, as in UD_Hindi-HDTB."
        raise ConfigError(f"{unknown_name('dataset', name, DATASETS)} {other}")
    published = DATASETS[name]
    names = published.file_names()
    if folder:
        paths = {split: Path(folder, name, file) for split, file in names.items()}
        if paths["train"].is_file():
            return {split: path for split, path in paths.items() if split != "dev" or path.is_file()}
    paths = {split: cache_folder("datasets") / name / file for split, file in names.items()}
    is_cached = all(path.is_file() for path in paths.values())
    source = next(Path(folder).glob(f"*/{published.download}"), None) if folder and published.split else None
    if not (is_cached or source):
        logging.getLogger(__name__).warning("Downloading %s. Its licence: %s.", name, published.licence)
    if published.split is None:
        return {split: _fetch(name, file) for split, file in track(names.items(), f"Fetching {name}")}
    if not is_cached:
        corpora = published.split(source or _fetch(name, published.download))
        paths["train"].parent.mkdir(parents=True, exist_ok=True)
        for corpus, path in zip(corpora, paths.values(), strict=True):
            if path.suffix == ".conllu":
                write_corpus(corpus, path)
            else:
                write_corpus(Corpus(corpus.words, corpus.tags, corpus.chunks), path, "columns")
    return paths


def language_and_licence(name: str) -> tuple[str, str]:
    """The code of a dataset's language, and the terms that it is published under."""
    if name in DATASETS:
        return name.partition("_")[0], DATASETS[name].licence
    train = dataset_paths(name)["train"]
    return train.name.partition("_")[0], licence_in(train.parent)


def checksum(name: str, file: str) -> str:
    listing = files(__package__).joinpath("datasets.sha256").read_text(encoding="ascii").splitlines()
    return next(line.split()[0] for line in listing if line.endswith(f" {name}/{file}"))


def _fetch(name: str, file: str) -> Path:
    target = cache_folder("datasets") / name / file
    return download(_GITHUB, f"{DATASETS[name].location}/{file}", target, checksum(name, file))
