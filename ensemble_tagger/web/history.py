"""Changes to a project, each of which its author can undo and redo."""

import json
from collections.abc import Sequence
from typing import Literal

from pydantic import TypeAdapter

from ensemble_tagger.web.project import ConflictError, Project
from ensemble_tagger.web.sentences import Sentence

Step = Literal["undo", "redo"]
_STEPS = {"undo": ("done", "DESC", "undone"), "redo": ("undone", "ASC", "done")}  # state, order, new state
_SENTENCES = TypeAdapter(list[Sentence])


class History:
    """One author's changes.

    A change names what it has left `present` in the project and holds what is `absent`; undo and redo swap
    the two. For a change of a whole text, `present` says only whether the text is.
    """

    def __init__(self, project: Project, author: str) -> None:
        self._project = project
        self._database = project.database
        self._author = author

    def add_text(self, name: str, sentences: Sequence[Sentence]) -> int:
        text_id = self._project.new_text(name, sentences)
        _mark(sentences, self._record(f"adding “{name}”", text_id, True))
        self._project.swap([], sentences)
        return text_id

    def set_removed(self, text_id: int, name: str, removed: bool) -> None:
        self._record(f"{'removing' if removed else 'restoring'} “{name}”", text_id, not removed)
        self._project.set_removed(text_id, removed)

    def replace(self, old: Sequence[Sentence], new: Sequence[Sentence], description: str) -> None:
        change = self._record(description, None, [])
        _mark(new, change)
        self._exchange(change, old, new)

    def upcoming(self, step: Step) -> str | None:
        """The description of what the step would undo or redo."""
        row = self._next(step)
        return row[1] if row else None

    def take(self, step: Step) -> list[Sentence] | None:
        """Give the sentences that the step restores. If they have changed since, skip it and give None."""
        row = self._next(step)
        if row is None:
            raise ConflictError(f"there is nothing to {step}")
        change, _, text_id, present, absent = row
        if text_id is None:
            restored = self._swap_sentences(change, json.loads(present), absent)
        else:
            restored = self._swap_text(change, text_id, json.loads(present))
        state = "passed" if restored is None else _STEPS[step][2]
        self._database.execute("UPDATE changes SET state = ? WHERE id = ?", [state, change])
        return restored

    def _next(self, step: Step) -> tuple[int, str, int | None, str, str] | None:
        state, order, _ = _STEPS[step]
        query = f"""SELECT id, description, text_id, present, absent FROM changes
            WHERE author = ? AND state = ? ORDER BY id {order} LIMIT 1"""
        row: tuple[int, str, int | None, str, str] | None = self._database.execute(
            query, [self._author, state]
        ).fetchone()
        return row

    def _swap_sentences(self, change: int, present: list[list[int]], absent: str) -> list[Sentence] | None:
        found = self._project.sentences(id for id, _ in present)
        if [[each.id, each.revision] for each in found] != present:
            return None
        restored = _SENTENCES.validate_json(absent)
        self._exchange(change, found, restored)
        return restored

    def _swap_text(self, change: int, text_id: int, is_present: bool) -> list[Sentence] | None:
        later_work = "SELECT 1 FROM sentences WHERE text_id = ? AND revision > ?"
        [text] = self._project.texts(text_id)
        if text.removed == is_present or self._database.execute(later_work, [text_id, change]).fetchone():
            return None
        self._project.set_removed(text_id, is_present)
        self._database.execute(
            "UPDATE changes SET present = ? WHERE id = ?", [json.dumps(text.removed), change]
        )
        return []

    def _exchange(self, change: int, old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
        present = json.dumps([[each.id, each.revision] for each in new])
        absent = _SENTENCES.dump_json(list(old), exclude_defaults=True).decode()
        self._database.execute(
            "UPDATE changes SET present = ?, absent = ? WHERE id = ?", [present, absent, change]
        )
        self._project.swap([each.id for each in old], new)

    def _record(self, description: str, text_id: int | None, present: object) -> int:
        self._database.execute("DELETE FROM changes WHERE author = ? AND state = 'undone'", [self._author])
        row = self._author, description, text_id, json.dumps(present)
        return (
            self._database.execute(
                "INSERT INTO changes VALUES (NULL, ?, 'done', ?, ?, ?, '[]')", row
            ).lastrowid
            or 0
        )


def _mark(sentences: Sequence[Sentence], change: int) -> None:
    for sentence in sentences:
        sentence.revision = change
        sentence.finished = (sentence.finished or change) if sentence.checked else 0
