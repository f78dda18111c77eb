"""Named datasets: found under `ENSEMBLE_TAGGER_DATA`, or else downloaded once and checked."""

import io
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.corpus.writing import write_corpus
from ensemble_tagger.errors import ConfigError, DataError, unknown_name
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


_TREEBANKS = {
    "te_mtg": "Telugu-MTG/fea14d143ec43ba42b0b82381b55fd509839a1a0",
    "ta_ttb": "Tamil-TTB/afe55e0c8ee0e5bfdb2c1cdb287880a22d254b58",
    "mr_ufal": "Marathi-UFAL/c02a08246fdb6c99257d7c5bc6ef14f736a995bf",
    "hu_szeged": "Hungarian-Szeged/8f08ba648e6f6345212a721b7cb1ad78c5924f0e",
    "wo_wtb": "Wolof-WTB/575a3ab64619a91de9950f01afb7c9f2d8cd28c4",
    "vi_vtb": "Vietnamese-VTB/e8fa54835582fb5d0c767f19f0992675726fa084",
    "tr_imst": "Turkish-IMST/bcd48daa9957794a9137d85a4e2a115cdcdd4b1a",
}
DATASETS = {name: _Published(_UD + commit, name + "-ud-{}.conllu") for name, commit in _TREEBANKS.items()} | {
    "yor_masakha": _Published(f"{_MASAKHANE}/yor", "{}.txt"),
    "swa_masakha": _Published(f"{_MASAKHANE}/swa", "{}.txt"),
    **{f"{code}_ner": _Published(f"{_MASAKHANER}/{code}", "{}.txt") for code in ("swa", "wol", "yor")},
    "as_aspos": _Published("anononymus/AsPoS/8b3de4b51eb35c86fc3bd605e2d20cce8b64ed0f", "{}.txt"),
    "pa_puntb": _Published(
        _UD + "Punjabi-PunTB/9277a3bda2a7aa569f0342717f641b5a34377451",
        "{}.tsv",
        "pa_puntb-ud-test.conllu",
        lambda path: _last_fifth_tests(read_corpus(path)),
    ),
    "te_iiit": _Published(
        _NLTK,
        "{}.tsv",
        "indian.zip",
        lambda path: _last_fifth_tests(_members(path, "indian/telugu.pos", "underscore")),
    ),
    "en_brown": _Published(_NLTK, "{}.tsv", "brown.zip", _split_brown),
    "en_conll2000": _Published(_NLTK, "{}.txt", "conll2000.zip", _split_conll2000),
}


def load_dataset(name: str, column: str | None = None, strict: bool = False) -> Dataset:
    """Read a named dataset's `train`, `dev` (None if it has none) and `test` splits."""
    paths = dataset_paths(name)
    splits = {split: read_corpus(path, column=column, strict=strict) for split, path in paths.items()}
    return Dataset(name, splits["train"], splits.get("dev"), splits["test"], paths)


def dataset_paths(name: str) -> dict[str, Path]:
    """The file of each split, downloaded if need be."""
    if name not in DATASETS:
        raise ConfigError(unknown_name("dataset", name, DATASETS))
    published = DATASETS[name]
    names = published.file_names()
    if folder := os.environ.get("ENSEMBLE_TAGGER_DATA"):
        paths = {split: Path(folder, name, file) for split, file in names.items()}
        if paths["train"].is_file():
            return {split: path for split, path in paths.items() if split != "dev" or path.is_file()}
    if published.split is None:
        return {split: _fetch(name, file) for split, file in track(names.items(), f"Downloading {name}")}
    paths = {split: cache_folder("datasets") / name / file for split, file in names.items()}
    if not all(path.is_file() for path in paths.values()):
        for corpus, path in zip(
            published.split(_fetch(name, published.download)), paths.values(), strict=True
        ):
            write_corpus(Corpus(corpus.words, corpus.tags, corpus.chunks), path, "columns")
    return paths


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept that are slow to download or build."""
    import platformdirs

    return Path(
        os.environ.get("ENSEMBLE_TAGGER_CACHE") or platformdirs.user_cache_dir("ensemble-tagger"), kind
    )


def checksum(name: str, file: str) -> str:
    listing = files(__package__).joinpath("datasets.sha256").read_text(encoding="ascii").splitlines()
    return next(line.split()[0] for line in listing if line.endswith(f" {name}/{file}"))


def _fetch(name: str, file: str) -> Path:
    import pooch

    server = (os.environ.get("ENSEMBLE_TAGGER_MIRROR") or _GITHUB).rstrip("/")
    url = f"{server}/{DATASETS[name].location}/{file}"
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(
            pooch.retrieve(url, f"sha256:{checksum(name, file)}", file, cache_folder("datasets") / name)
        )
    except OSError as error:  # which the errors of requests are too
        reason = (
            getattr(getattr(error, "response", None), "reason", None)
            or error.strerror
            or type(error).__name__
        )
        raise DataError(
            f"cannot download {url} ({reason}). Without a network, put the dataset's files "
            f"in FOLDER/{name}/ and set ENSEMBLE_TAGGER_DATA to FOLDER"
        ) from error
    except ValueError as error:
        raise DataError(f"{url} is not the expected file: its SHA-256 differs, so it was deleted") from error
