import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

import ensemble_tagger as et
from tests.conftest import missing
from tests.web import firefox as bidi
from tests.web.tab import DESKTOP, Tab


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


@pytest.fixture
def host(needs, project):
    """`host(model, **settings)` serves a workbench from a thread, and gives its address."""
    uvicorn = needs("uvicorn")
    from ensemble_tagger.web.app import create_app
    from ensemble_tagger.web.server import listen
    from ensemble_tagger.web.workbench import Workbench

    with ExitStack() as stack:

        def start(model=None, **settings):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            bench = Workbench(project, model, **settings)
            server = uvicorn.Server(uvicorn.Config(create_app(bench), log_level="warning", ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            stack.callback(bench.trainer.stop)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start


@pytest.fixture(scope="module")
def firefox(needs, tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr") or missing("needs firefox on the PATH")
    profile = tmp_path_factory.mktemp("firefox")
    with bidi.launch(program, profile, needs("websockets.sync.client").connect) as launched:
        yield launched


@pytest.fixture
def engine():
    """The browser that `visit` uses. A test may be parametrised with another."""
    return "chromium"


@pytest.fixture
def visit(request, engine, host, layout):
    """`visit(address, size)` opens the Review page in a new tab. An error in its scripts fails the test."""
    with ExitStack() as stack:
        if engine == "firefox":
            firefox = request.getfixturevalue("firefox")
            faults = firefox.script_errors = []
        else:
            context = stack.enter_context(request.getfixturevalue("browser").new_context())
            faults = []
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("console", lambda entry: "Security Policy" in entry.text and faults.append(entry.text))

        def open_tab(address, size=DESKTOP):
            page = bidi.Page(firefox) if engine == "firefox" else context.new_page()
            stack.callback(page.close)
            page.set_viewport_size({"width": size[0], "height": size[1]})
            page.goto(f"{address}/review")
            tab = Tab(page, engine, layout)
            tab.settle()
            return tab

        yield open_tab
        assert faults == []
