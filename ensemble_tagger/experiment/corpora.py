"""Reading the corpora that a config names."""

import glob
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.annotate.raw_text import passage_batches
from ensemble_tagger.annotate.streams import opened
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.datasets import file_or_dataset, load_dataset
from ensemble_tagger.corpus.passage import word_lists
from ensemble_tagger.corpus.reading import Files as Paths
from ensemble_tagger.corpus.reading import SentenceReader, corpus_files, read_corpus
from ensemble_tagger.errors import DataError
from ensemble_tagger.experiment.config import Data, Files, Reading, Source
from ensemble_tagger.files import checksum, name_of
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.yaml_file import YamlFile

CROSS_VALIDATION = "cross-validation"


@dataclass
class Corpora:
    """The sentences of a `data` section. `resolved` is that section with every path made absolute."""

    train: Corpus = field(default_factory=lambda: Corpus([], []))
    dev: Corpus | None = None
    tests: dict[str, Corpus] = field(default_factory=dict)
    raw: list[list[str]] | None = None
    files: list[tuple[str, Path]] = field(default_factory=list)  # each with its use
    resolved: dict[str, Any] = field(default_factory=dict)

    def checksums(self, language: Language) -> Table:
        rows = [(use, str(path), checksum(path)) for use, path in self.files]
        if language != NO_LANGUAGE:
            rows.append(("language", language.code, language.key))
        return Table("Data", ["use", "file", "sha256"], rows)


def read_corpora(document: YamlFile, data: Data, language: Language) -> Corpora:
    corpora = Corpora(resolved=data.model_dump(exclude_none=True))

    def locate(files: Files, *keys: str) -> tuple[list[Path], dict[str, Any]]:
        """The files at a key, and the options to read them with."""
        source = files if isinstance(files, Source) else Source(path=files)
        names = [source.path] if isinstance(source.path, str) else source.path
        folder, split = document.path.parent, "train" if keys[0] == "raw" else keys[0]
        found = (anchored(folder, str(file_or_dataset(name, split, folder))) for name in names)
        paths = [Path(name_of(file)) for file in corpus_files(found)]
        corpora.files += [(keys[-1], path) for path in paths if path.is_file()]
        own = source.model_dump(exclude_unset=True, exclude={"path"})
        section = corpora.resolved[keys[0]] if keys[1:] else corpora.resolved
        written = str(paths[0]) if len(paths) == 1 else list(map(str, paths))
        section[keys[-1]] = {"path": written, **own} if own else written
        shared = {"encoding", "script"} if keys == ("raw",) else set(Reading.model_fields)
        return paths, data.model_dump(include=shared) | own

    def read(files: Files, *keys: str) -> Corpus:
        with document.blame("data", *keys):
            paths, options = locate(files, *keys)
            script = options.pop("script")
            corpus = _in_own_script(read_corpus(paths, **options), language, script)
            if not any(tag is not None for tags in corpus.tags for tag in tags):
                raise DataError(f"{paths[0]} has no tagged words")
            return corpus

    if data.dataset:
        with document.blame("data", "dataset"):
            dataset = load_dataset(
                data.dataset, None if data.column is None else str(data.column), data.strict
            )
            corpora.train, corpora.dev, corpora.tests = dataset.train, dataset.dev, {"test": dataset.test}
        corpora.files += [(use, path) for use, path in dataset.paths.items() if not getattr(data, use)]
    if data.train:
        corpora.train = read(data.train, "train")
    if data.dev:
        corpora.dev = read(data.dev, "dev")
    if isinstance(data.test, dict):
        if CROSS_VALIDATION in data.test:
            raise document.error(
                ("data", "test", CROSS_VALIDATION), "that name is kept for the results of 'cv'"
            )
        corpora.tests = {name: read(files, "test", name) for name, files in data.test.items()}
    elif data.test:
        corpora.tests = {"test": read(data.test, "test")}
    if data.raw:
        with document.blame("data", "raw"):
            paths, options = locate(data.raw, "raw")
            script = options.pop("script")
            corpora.raw = _in_own_script(
                read_raw(paths, corpora.train, language, **options), language, script
            ).words
    return corpora


def read_raw(paths: Paths, train: Corpus, language: Language, **options: Any) -> Corpus:
    """Untagged sentences. Running text is cut into sentences and words as `train` was."""
    segmenter = Segmenter.learn(train.words, language)
    words: list[list[str]] = []
    for path in corpus_files(paths):
        with opened(path) as stream:
            reader = SentenceReader(stream, for_tagging=True, **options)
            for batch in passage_batches(reader, stream, segmenter):
                words += word_lists(batch)
    return Corpus(words, [[None] * len(sentence) for sentence in words])


def anchored(folder: Path, name: str) -> Path:
    """A config's name for some files, from the config's folder, whose own name is never a pattern."""
    written = Path(name).expanduser()
    path = folder.resolve() / written
    if path.exists() or name == glob.escape(name):
        return path.resolve()
    return Path(glob.escape(str(folder.resolve()))) / written


def _in_own_script(corpus: Corpus, language: Language, script: str | None) -> Corpus:
    if script in (None, "native"):
        return corpus
    lemma = corpus.layers.get("lemma", [])
    written = sorted({word for sentence in [*corpus.words, *lemma] for word in sentence if word})
    converted = language.with_script(script).normalise("\n".join(word.replace("\n", " ") for word in written))
    spellings = dict(zip(written, converted.split("\n"), strict=False))
    words = [[spellings[word] or word for word in sentence] for sentence in corpus.words]
    lemmas = {"lemma": [[spellings.get(each) or each for each in row] for row in lemma]} if lemma else {}
    return replace(corpus, words=words, layers=corpus.layers | lemmas)
