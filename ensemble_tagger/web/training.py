"""Retraining in a process of its own, because some trainers hold the GIL and would freeze the pages."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.errors import EnsembleTaggerError, ModelError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.project import ConflictError


class TrainingStatus(BaseModel):
    state: Literal["idle", "running", "done", "failed"] = "idle"
    message: str = ""


class Trainer:
    """Runs one job at a time in the background."""

    def __init__(self) -> None:
        self.status = TrainingStatus()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, job: Callable[[], str]) -> None:
        """The job gives the message to show when it is done."""

        def run() -> None:
            try:
                self.status = TrainingStatus(state="done", message=job())
            except Exception as error:  # whatever it is, the page must hear that the job has ended
                self.status = TrainingStatus(state="failed", message=f"retraining failed: {error}")

        with self._starting:
            if self.status.state == "running":
                raise ConflictError("a model is being trained already")
            self.status = TrainingStatus(state="running", message="retraining…")
            threading.Thread(target=run, daemon=True).start()

    def fit(self, tagger: Tagger, corpus: Corpus, destination: Path) -> None:
        """Train and save in a new process. The pickle goes only from this process to that one."""
        job = pickle.dumps((tagger, corpus.words, corpus.tags, destination))
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self._process = process
            complaints = process.communicate(job)[1].decode(errors="replace").strip()
        if process.returncode:
            raise ModelError(
                complaints.rpartition("\n")[2] or f"the trainer stopped with status {process.returncode}"
            )

    def stop(self) -> None:
        if self._process:
            self._process.terminate()


def _work() -> None:
    tagger, words, tags, destination = pickle.load(sys.stdin.buffer)
    try:
        tagger.fit(words, tags).save(destination)
    except EnsembleTaggerError as error:
        sys.exit(" ".join(str(error).split()))


if __name__ == "__main__":
    _work()
