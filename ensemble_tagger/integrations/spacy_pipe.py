"""A spaCy component: `nlp.add_pipe("ensemble_tagger", config={"model": "te.etm"})`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.util import minibatch

from ensemble_tagger.errors import ModelError

if TYPE_CHECKING:
    from ensemble_tagger.model.tagger import Tagger

_FILE = "model.etm"


class SpacyTagger:
    """Sets what the model writes: tags, lemmas, features, entities and dependencies."""

    def __init__(self, model: str | None) -> None:
        self._path = model
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> "Tagger":
        """Opened on first use: `spacy.load` brings its own copy, and the first file may be gone by then."""
        if self._tagger is None:
            if self._path is None:
                raise ModelError('name a model file: add_pipe("ensemble_tagger", config={"model": PATH})')
            self._open(self._path)
        return self._tagger  # type: ignore[return-value]

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        from ensemble_tagger.integrations.spacy_layers import set_layers

        for batch in minibatch(docs, batch_size):
            cut = [list(self._sentences(doc)) for doc in batch]
            words = [[token.text for token in tokens] for tokens in chain.from_iterable(cut)]
            found = {name: iter(rows) for name, rows in self.tagger.find_layers(words).layers.items()}
            for doc, sentences in zip(batch, cut, strict=True):
                layers = {name: list(islice(rows, len(sentences))) for name, rows in found.items()}
                set_layers(doc, sentences, layers, self.tagger)
                yield doc

    def _sentences(self, doc: Any) -> Iterator[list[Any]]:
        """The document's own sentences if it has them, or else the model's, without white-space tokens."""
        words = [token for token in doc if not token.is_space]
        if doc.has_annotation("SENT_START"):
            starts = {sentence.start_char for sentence in doc.sents}
        else:
            starts = {sentence[0][1] for sentence in self.tagger.inventory.segmenter.split(doc.text)}
        places = [token.idx for token in words]
        cuts = sorted({0, len(words), *(bisect_left(places, start) for start in starts)})
        return (words[start:stop] for start, stop in pairwise(cuts))

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self.tagger.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._open(Path(path, _FILE))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _FILE).read_bytes()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        with TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(data)
            return self.from_disk(folder)

    def _open(self, path: str | Path) -> None:
        # spaCy imports every installed factory when it starts, so Numba must wait until a model is wanted.
        from ensemble_tagger.model.model_file import load

        self._tagger = load(path)


def make_component(nlp: Any, name: str, model: str | None) -> SpacyTagger:
    return SpacyTagger(model)


Language.factory(
    "ensemble_tagger",
    default_config={"model": None},
    assigns=["token.tag", "token.pos", "token.lemma", "token.morph", "token.head", "token.dep", "doc.ents"],
    func=make_component,
)
