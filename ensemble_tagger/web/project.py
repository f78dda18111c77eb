"""The review project: one SQLite file, in which each change is a transaction."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from ensemble_tagger.errors import EnsembleTaggerError
from ensemble_tagger.web.sentences import Sentence, Word

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"ETag")

_SCHEMA = (
    """CREATE TABLE sentences (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, priority REAL NOT NULL,
        size INTEGER NOT NULL, checked INTEGER NOT NULL, text TEXT NOT NULL, words TEXT NOT NULL)""",
    "CREATE INDEX queue ON sentences (priority DESC, id, size, checked)",
    """CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, author TEXT NOT NULL,
        removed TEXT NOT NULL, added TEXT NOT NULL)""",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

View = Literal["doubtful", "checked", "all"]
_VIEWS: dict[View, str] = {
    "doubtful": "WHERE checked < size ORDER BY priority DESC, id",
    "checked": "WHERE checked = size ORDER BY revision DESC, id",
    "all": "ORDER BY id",
}
_WORDS = TypeAdapter(list[Word])
_SENTENCES = TypeAdapter(list[Sentence])


class ConflictError(EnsembleTaggerError):
    """The project is no longer as the caller last saw it."""


class StorageError(EnsembleTaggerError):
    """The project file cannot be read or written."""


class Progress(BaseModel):
    sentences: int
    checked_sentences: int
    words: int
    checked_words: int


@contextmanager
def open_project(path: Path, write: bool = False) -> Iterator["Project"]:
    """One transaction on the project. The file is made by the first one that writes."""
    if not path.parent.is_dir():
        raise StorageError(f"{path}: there is no such folder")
    try:
        location = path if write or path.exists() else ":memory:"
        with closing(sqlite3.connect(location, timeout=30, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _prepare(database, path)
            yield Project(database)
            database.execute("COMMIT" if write else "ROLLBACK")
    except sqlite3.Error as error:
        raise StorageError(f"{path}: cannot use this as a review project: {error}") from error


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        for statement in _SCHEMA:
            database.execute(statement)
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise StorageError(f"{path}: this database is not a review project")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version != FORMAT_VERSION:
        raise StorageError(
            f"{path}: the project has format version {version}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade ensemble-tagger."
        )


class Project:
    """The project's content, within one transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self._database.execute("SELECT * FROM settings")}

    def set(self, **settings: object) -> None:
        rows = [(name, json.dumps(value, ensure_ascii=False)) for name, value in settings.items()]
        self._database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def progress(self) -> Progress:
        query = "SELECT count(*), total(checked = size), total(size), total(checked) FROM sentences"
        counts = self._database.execute(query).fetchone()
        return Progress(**dict(zip(Progress.model_fields, counts, strict=True)))

    def sentences(self, view: View = "all", offset: int = 0, limit: int = -1) -> list[Sentence]:
        return self._select(f"{_VIEWS[view]} LIMIT ? OFFSET ?", limit, offset)

    def sentence(self, id: int) -> Sentence | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def before(self, id: float) -> Sentence | None:
        return next(iter(self._select("WHERE id < ? ORDER BY id DESC LIMIT 1", id)), None)

    def append(self, sentences: Sequence[Sentence], author: str) -> None:
        """Add a new text. A gap in the ids keeps its sentences from being merged with the last text's."""
        last = self.before(float("inf"))
        for sentence in sentences:
            sentence.id += last.end + 1 if last else 0
        self.replace([], sentences, author)

    def replace(self, old: Sequence[Sentence], new: Sequence[Sentence], author: str) -> None:
        """Put new sentences in the place of old ones, as one change that its author can undo."""
        record = author, _SENTENCES.dump_json(list(old)).decode(), json.dumps([each.id for each in new])
        change = self._database.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?)", record).lastrowid
        for sentence in new:
            sentence.revision = change or 0
        self._swap([sentence.id for sentence in old], new)

    def undo(self, author: str) -> list[Sentence]:
        """Take back the author's last change, and give the sentences that this restores."""
        query = "SELECT id, removed, added FROM changes WHERE author = ? ORDER BY id DESC LIMIT 1"
        row = self._database.execute(query, [author]).fetchone()
        if row is None:
            raise ConflictError("there is nothing to undo")
        change, removed, added = row[0], _SENTENCES.validate_json(row[1]), json.loads(row[2])
        query = "SELECT count(*) FROM sentences WHERE revision = ?"
        if self._database.execute(query, [change]).fetchone()[0] != len(added):
            raise ConflictError("that cannot be undone, as the sentence has since been changed elsewhere")
        self._database.execute("DELETE FROM changes WHERE id = ?", [change])
        self._swap(added, removed)
        return removed

    def store_guesses(self, sentences: Iterable[Sentence]) -> None:
        """Store new machine tags and priorities, except where a person has made a change in the meantime."""
        rows = ((each.priority, _words_json(each), each.id, each.revision) for each in sentences)
        query = "UPDATE sentences SET priority = ?, words = ? WHERE id = ? AND revision = ?"
        self._database.executemany(query, rows)

    def _swap(self, old_ids: Iterable[int], new: Iterable[Sentence]) -> None:
        self._database.executemany("DELETE FROM sentences WHERE id = ?", zip(old_ids))
        self._database.executemany("INSERT INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?)", map(_row, new))

    def _select(self, clause: str, *parameters: float) -> list[Sentence]:
        query = f"SELECT id, revision, priority, text, words FROM sentences {clause}"
        return [
            Sentence(
                id=id, revision=revision, priority=priority, text=text, words=_WORDS.validate_json(words)
            )
            for id, revision, priority, text, words in self._database.execute(query, parameters)
        ]


def _words_json(sentence: Sentence) -> str:
    return _WORDS.dump_json(sentence.words, exclude_defaults=True).decode()


def _row(sentence: Sentence) -> tuple[object, ...]:
    counts = len(sentence.words), sum(word.human is not None for word in sentence.words)
    return sentence.id, sentence.revision, sentence.priority, *counts, sentence.text, _words_json(sentence)
