"""Long jobs in a process of their own, because some trainers hold the GIL and would freeze the pages."""

import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from ensemble_tagger.errors import EnsembleTaggerError, ModelError
from ensemble_tagger.web.project import ConflictError

Result = TypeVar("Result")


class TrainingStatus(BaseModel):
    state: Literal["idle", "running", "done", "failed"] = "idle"
    message: str = ""


class Trainer:
    """Runs one job at a time in the background."""

    def __init__(self) -> None:
        self.status = TrainingStatus()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, activity: str, job: Callable[[], str]) -> None:
        """The job gives the message to show when it is done."""

        def run() -> None:
            try:
                self.status = TrainingStatus(state="done", message=job())
            except Exception as error:  # whatever it is, the page must hear that the job has ended
                self.status = TrainingStatus(state="failed", message=f"{activity} failed: {error}")

        with self._starting:
            if self.status.state == "running":
                raise ConflictError(f"wait until this has finished: {self.status.message}")
            self.status = TrainingStatus(state="running", message=f"{activity}…")
            threading.Thread(target=run, daemon=True).start()

    def call(self, work: Callable[[], Result]) -> Result:
        """Do the work in a new process. The pickles go only between this process and that one."""
        with tempfile.TemporaryDirectory() as folder:
            answer = Path(folder, "answer")
            command = [sys.executable, "-P", "-m", __name__, str(answer)]
            job = pickle.dumps(work)
            with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
                self._process = process
                complaints = process.communicate(job)[1].decode(errors="replace").strip()
            if process.returncode:
                raise ModelError(
                    complaints.rpartition("\n")[2] or f"the trainer stopped with status {process.returncode}"
                )
            result: Result = pickle.loads(answer.read_bytes())
        return result

    def stop(self) -> None:
        if self._process:
            self._process.terminate()


def _work(answer: Path) -> None:
    try:
        answer.write_bytes(pickle.dumps(pickle.load(sys.stdin.buffer)()))
    except EnsembleTaggerError as error:
        sys.exit(" ".join(str(error).split()))


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
