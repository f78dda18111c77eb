"""The tables of a project file, and the upgrade of older files."""

import json
import sqlite3

from ensemble_tagger.web.sentences import fingerprint

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"ETag")

_SENTENCE_COLUMNS = """(id INTEGER PRIMARY KEY, text_id INTEGER NOT NULL, revision INTEGER NOT NULL,
    finished INTEGER NOT NULL, priority REAL NOT NULL, size INTEGER NOT NULL, checked INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL, text TEXT NOT NULL, words TEXT NOT NULL, comments TEXT NOT NULL)"""


def _counting(event: str, row: str, sign: str) -> str:
    """Each text keeps its own counts, so that no request has to add up the sentences."""
    return f"""CREATE TRIGGER count_{event} AFTER {event} ON sentences BEGIN
        UPDATE texts SET sentences = sentences {sign} 1, words = words {sign} {row}.size,
            checked_sentences = checked_sentences {sign} ({row}.checked = {row}.size),
            checked_words = checked_words {sign} {row}.checked WHERE id = {row}.text_id; END"""


def _stamping(event: str, row: str) -> str:
    return f"""CREATE TRIGGER stamp_{event.split()[0]} AFTER {event} ON sentences BEGIN
        INSERT OR REPLACE INTO stamps (id) VALUES ({row}.id); END"""


_TABLES = (
    """CREATE TABLE texts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, end INTEGER NOT NULL,
        removed INTEGER DEFAULT 0, sentences INTEGER DEFAULT 0, checked_sentences INTEGER DEFAULT 0,
        words INTEGER DEFAULT 0, checked_words INTEGER DEFAULT 0)""",
    f"CREATE TABLE sentences {_SENTENCE_COLUMNS}",
    f"CREATE TABLE removed_sentences {_SENTENCE_COLUMNS}",
    "CREATE INDEX doubtful ON sentences (priority DESC, id, text_id, finished) WHERE finished = 0",
    "CREATE INDEX checked ON sentences (finished DESC, id, text_id) WHERE finished > 0",
    "CREATE INDEX in_order ON sentences (text_id, id)",
    "CREATE INDEX copies ON sentences (fingerprint, text_id)",
    """CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, author TEXT NOT NULL, state TEXT NOT NULL,
        description TEXT NOT NULL, text_id INTEGER, present TEXT NOT NULL, absent TEXT NOT NULL)""",
    "CREATE INDEX history ON changes (author, state, id)",
    "CREATE TABLE stamps (stamp INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER UNIQUE NOT NULL)",
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    _counting("INSERT", "new", "+"),
    _counting("DELETE", "old", "-"),
    _stamping("INSERT", "new"),
    _stamping("DELETE", "old"),
    _stamping("UPDATE OF words", "new"),
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def create(database: sqlite3.Connection) -> None:
    for statement in _TABLES:
        database.execute(statement)


def upgrade_from_version_1(database: sqlite3.Connection) -> None:
    """All within the caller's transaction, the version number too, so the file is old or new, never both."""
    database.execute("ALTER TABLE sentences RENAME TO old_sentences")
    database.execute("ALTER TABLE changes RENAME TO old_changes")
    create(database)
    _upgrade_sentences(database)
    _upgrade_changes(database)
    database.execute("DROP TABLE old_sentences")
    database.execute("DROP TABLE old_changes")


def _upgrade_sentences(database: sqlite3.Connection) -> None:
    """Version 1 showed where one text ended only by a gap in the ids."""
    text_id, end = 0, None
    query = "SELECT id, revision, priority, size, checked, text, words FROM old_sentences ORDER BY id"
    for id, revision, priority, size, checked, text, words in database.execute(query):
        if id != end:
            text_id += 1
            database.execute(
                "INSERT INTO texts (id, name, end) VALUES (?, ?, 0)", [text_id, f"Text {text_id}"]
            )
        end, finished = id + len(text), revision if checked == size else 0
        row = id, text_id, revision, finished, priority, size, checked, fingerprint(text), text, words
        database.execute("INSERT INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '[]')", row)
        database.execute("UPDATE texts SET end = ? WHERE id = ?", [end, text_id])


def _upgrade_changes(database: sqlite3.Connection) -> None:
    """Version 1 kept the sentences that a change removed, and the ids of those that it added."""
    text_at = "SELECT text_id FROM sentences WHERE id <= ? ORDER BY id DESC LIMIT 1"
    for change, author, removed, added in database.execute("SELECT * FROM old_changes"):
        absent, ids = json.loads(removed), json.loads(added)
        (text_id,) = database.execute(text_at, ids[:1]).fetchone()
        for sentence in absent:
            is_checked = all(word["human"] for word in sentence["words"])
            sentence |= {"text_id": text_id, "finished": sentence["revision"] if is_checked else 0}
        if absent:
            edited = " ".join(absent[0]["text"].split()[:5])
            present = json.dumps([[id, change] for id in ids])
            row = f"an edit of “{edited}”", None, present, json.dumps(absent, ensure_ascii=False)
        else:
            row = f"adding “Text {text_id}”", text_id, "true", "[]"
        database.execute("INSERT INTO changes VALUES (?, ?, 'done', ?, ?, ?, ?)", [change, author, *row])
    # A number that an undone change once had must not come again: an open page may hold it as a revision.
    database.execute("DELETE FROM sqlite_sequence WHERE name = 'changes'")
    database.execute("UPDATE sqlite_sequence SET name = 'changes' WHERE name = 'old_changes'")
