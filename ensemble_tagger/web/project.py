"""The review project: one SQLite file, in which each change is a transaction."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from ensemble_tagger.errors import EnsembleTaggerError
from ensemble_tagger.web import schema
from ensemble_tagger.web.sentences import Sentence, Word, fingerprint

SQLITE_INTEGERS = 2**63

View = Literal["doubtful", "checked", "all"]
_VIEWS: dict[View, tuple[str, str, str]] = {  # the index that lists them, which sentences, and their order
    "doubtful": ("doubtful", "finished = 0", "priority DESC, id"),
    "checked": ("checked", "finished > 0", "finished DESC, id"),
    "all": ("in_order", "true", "text_id, id"),
}
_FIELDS = ("id", "text_id", "revision", "finished", "priority", "text")
_ROWS_AT_ONCE = 2_000
_WORDS = TypeAdapter(list[Word])


class ConflictError(EnsembleTaggerError):
    """The project is no longer as the caller last saw it."""


class StorageError(EnsembleTaggerError):
    """The project file cannot be read or written."""


class Progress(BaseModel):
    sentences: int
    checked_sentences: int
    words: int
    checked_words: int

    def count(self, view: View) -> int:
        unchecked = self.sentences - self.checked_sentences
        return {"doubtful": unchecked, "checked": self.checked_sentences, "all": self.sentences}[view]


class Text(Progress):
    id: int
    name: str
    removed: bool


@contextmanager
def open_project(path: Path, write: bool = False) -> Iterator["Project"]:
    """One transaction on the project. The file is made by the first one that writes."""
    if not path.parent.is_dir():
        raise StorageError(f"{path}: there is no such folder")
    try:
        location = path if write or (path.exists() and path.stat().st_size) else ":memory:"
        with closing(sqlite3.connect(location, timeout=60, isolation_level=None)) as database:
            writes = write or _version(database) == 1
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _prepare(database, path)
            yield Project(database)
            database.execute("COMMIT" if writes else "ROLLBACK")
    except sqlite3.Error as error:
        raise StorageError(f"{path}: cannot use this as a review project: {error}") from error


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        schema.create(database)
    if database.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
        raise StorageError(f"{path}: this database is not a review project")
    if _version(database) == 1:
        schema.upgrade_from_version_1(database)
    if _version(database) != schema.FORMAT_VERSION:
        raise StorageError(
            f"{path}: the project has format version {_version(database)}, and this release reads up to "
            f"version {schema.FORMAT_VERSION}. Upgrade ensemble-tagger."
        )


class Project:
    """The project's content, within one transaction. `History` makes the changes that can be undone."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.database.execute("SELECT * FROM settings")}

    def set(self, **settings: object) -> None:
        rows = [(name, json.dumps(value, ensure_ascii=False)) for name, value in settings.items()]
        self.database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    # Texts.

    def progress(self, text_id: int | None = None) -> Progress:
        totals = ", ".join(f"total({name})" for name in Progress.model_fields)
        query = f"SELECT {totals} FROM texts WHERE coalesce(id = ?, true)"
        counts = self.database.execute(query, [text_id]).fetchone()
        return Progress(**dict(zip(Progress.model_fields, counts, strict=True)))

    def texts(self, text_id: int | None = None) -> list[Text]:
        query = f"SELECT {', '.join(Text.model_fields)} FROM texts WHERE coalesce(id = ?, true)"
        rows = self.database.execute(query, [text_id])
        return [Text(**dict(zip(Text.model_fields, row, strict=True))) for row in rows]

    def new_text(self, name: str, sentences: Sequence[Sentence]) -> int:
        """Give the sentences their place after all others. A gap keeps them from joining the last text's."""
        (start,) = self.database.execute("SELECT coalesce(max(end) + 1, 0) FROM texts").fetchone()
        query = "INSERT INTO texts (name, end) VALUES (?, ?)"
        text_id = self.database.execute(query, [name, start + sentences[-1].end]).lastrowid or 0
        for sentence in sentences:
            sentence.id, sentence.text_id = sentence.id + start, text_id
        return text_id

    def set_removed(self, text_id: int, removed: bool) -> None:
        """A removed text is only put aside, as it may hold weeks of work."""
        target, source = ("removed_sentences", "sentences")[:: 1 if removed else -1]
        self.database.execute(f"INSERT INTO {target} SELECT * FROM {source} WHERE text_id = ?", [text_id])
        self.database.execute(f"DELETE FROM {source} WHERE text_id = ?", [text_id])
        self.database.execute("UPDATE texts SET removed = ? WHERE id = ?", [removed, text_id])

    def rename(self, text_id: int, name: str) -> None:
        self.database.execute("UPDATE texts SET name = ? WHERE id = ?", [name, text_id])

    def copies(self, sentences: Sequence[Sentence]) -> tuple[int, str]:
        """How many of the sentences the project has already, and the text that has most of them."""
        prints = json.dumps([fingerprint(sentence.text) for sentence in sentences])
        query = """SELECT sum(count(*)) OVER (), name FROM (
            SELECT (SELECT text_id FROM sentences WHERE fingerprint = value) AS text_id FROM json_each(?)
            ) JOIN texts ON id = text_id GROUP BY id ORDER BY count(*) DESC"""
        found: tuple[int, str] = self.database.execute(query, [prints]).fetchone() or (0, "")
        return found

    # Sentences.

    def ids(
        self, view: View = "all", text_id: int | None = None, offset: int = 0, limit: int = -1
    ) -> list[int]:
        index, condition, order = _VIEWS[view]
        query = f"""SELECT id FROM sentences INDEXED BY {index} WHERE {condition}
            AND {"? IS NULL" if text_id is None else "text_id = ?"} ORDER BY {order} LIMIT ? OFFSET ?"""
        return [id for (id,) in self.database.execute(query, [text_id, limit, offset])]

    def sentences(self, ids: Iterable[int]) -> list[Sentence]:
        """Those that exist, in the order asked for."""
        return [sentence for sentence in map(self.sentence, ids) if sentence]

    def sentence(self, id: int) -> Sentence | None:
        return next(self._select("id = ?", id), None)

    def before(self, id: int) -> Sentence | None:
        return next(self._select("id < ? ORDER BY id DESC LIMIT 1", id), None)

    def everything(self, text_id: int | None = None) -> Iterator[Sentence]:
        return self._select("coalesce(text_id = ?, true) ORDER BY id", text_id)

    def corrected(self) -> Iterator[Sentence]:
        """The sentences that hold anything from a person."""
        return self._select("""checked > 0 OR instr(words, '"human":') ORDER BY id""")

    def swap(self, old_ids: Iterable[int], new: Iterable[Sentence]) -> None:
        self.database.executemany("DELETE FROM sentences WHERE id = ?", zip(old_ids))
        self.database.executemany(
            "INSERT INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_row, new)
        )

    def store_guesses(self, sentences: Iterable[Sentence]) -> None:
        """Store new machine tags, except where a person has made a change in the meantime."""
        rows = ((_words_json(each), each.id, each.revision) for each in sentences)
        self.database.executemany("UPDATE sentences SET words = ? WHERE id = ? AND revision = ?", rows)

    def store_priorities(self, ids: Iterable[int], priorities: Iterable[float]) -> None:
        rows = zip(priorities, ids, strict=True)
        self.database.executemany("UPDATE sentences SET priority = ? WHERE id = ?", rows)

    def written_since(self, stamp: int) -> list[tuple[int, int, int | None, str | None]]:
        """The next sentences to be written or deleted: stamp and id, and any text's id and JSON words."""
        query = "SELECT stamp, id, text_id, words FROM stamps LEFT JOIN sentences USING (id) WHERE stamp > ?"
        return self.database.execute(f"{query} ORDER BY stamp LIMIT {_ROWS_AT_ONCE}", [stamp]).fetchall()

    def _select(self, clause: str, *parameters: int | None) -> Iterator[Sentence]:
        """The rows are parsed as they are asked for, which may be after the transaction and its lock."""
        query = f"SELECT {', '.join(_FIELDS)}, words, comments FROM sentences WHERE {clause}"
        return (
            Sentence(
                **dict(zip(_FIELDS, values, strict=True)),
                words=_WORDS.validate_json(words),
                comments=json.loads(comments),
            )
            for *values, words, comments in self.database.execute(query, parameters).fetchall()
        )


def _words_json(sentence: Sentence) -> str:
    return _WORDS.dump_json(sentence.words, exclude_defaults=True).decode()


def _row(each: Sentence) -> tuple[object, ...]:
    counts = len(each.words), sum(word.human is not None for word in each.words)
    content = (
        fingerprint(each.text),
        each.text,
        _words_json(each),
        json.dumps(each.comments, ensure_ascii=False),
    )
    return each.id, each.text_id, each.revision, each.finished, each.priority, *counts, *content
