import subprocess
import sys
from contextlib import ExitStack

import pytest

import ensemble_tagger as et


@pytest.fixture(scope="session")
def small_model(sample_train, tmp_path_factory):
    """An ensemble that retrains in a moment."""
    path = tmp_path_factory.mktemp("web") / "small.etm"
    members = ["hmm", {"type": "hmm", "order": 2}, "fast"]
    et.make_tagger({"type": "voting", "members": members}).fit(sample_train).save(path)
    return path


@pytest.fixture
def project(tmp_path):
    return tmp_path / "review.sqlite"


@pytest.fixture
def connect(needs, project):
    """`connect(model, **settings)` starts a workbench in this process, and gives a client of it."""
    client_type = needs("fastapi.testclient").TestClient
    from ensemble_tagger.web.app import create_app
    from ensemble_tagger.web.workbench import Workbench

    with ExitStack() as stack:

        def start(model=None, token=None, path=project, **settings):
            app = create_app(Workbench(path, model, **settings), token)
            return stack.enter_context(client_type(app, base_url="http://localhost:8000"))

        yield start


@pytest.fixture
def client(connect, small_model):
    return connect(small_model)


@pytest.fixture
def serve(needs, tmp_path):
    """`serve(*arguments)` runs the command on a free port, and gives its process and address."""
    needs("uvicorn")
    with ExitStack() as stack:

        def start(*arguments, port=0):
            command = [
                sys.executable,
                "-m",
                "ensemble_tagger",
                "serve",
                *map(str, arguments),
                "--port",
                str(port),
            ]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            return process, address

        yield start
