"""Firefox as it is installed, driven over WebDriver BiDi. Playwright can drive only its own build of it.

`Page` has the few methods of Playwright's page that `Tab` uses.
"""

import base64
import itertools
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

_KEYS = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009",
    "Alt": "\ue00a", "Escape": "\ue00c", "Space": " ", "PageUp": "\ue00e", "PageDown": "\ue00f",
    "End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
    "ArrowDown": "\ue015", "Delete": "\ue017", "F2": "\ue032",
}  # fmt: skip


@contextmanager
def launch(program, profile, connect):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.script_errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(timeout=120))).get("id") != number:
            if reply["params"]["type"] == "javascript":
                self.script_errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


class Page:
    def __init__(self, firefox):
        self._firefox = firefox
        self._context = firefox.send("browsingContext.create", type="tab")["context"]
        self.keyboard = self.mouse = self

    def _send(self, method, **params):
        return self._firefox.send(method, context=self._context, **params)

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", viewport=size)

    def goto(self, address):
        self._send("browsingContext.navigate", url=address, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", wait="complete")

    def go_back(self):
        self._send("browsingContext.traverseHistory", delta=-1)

    def bring_to_front(self):
        self._send("browsingContext.activate")

    def close(self):
        self._send("browsingContext.close")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self._send("browsingContext.captureScreenshot")["data"]))

    def evaluate(self, function, argument=None):
        expression = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        target = {"context": self._context}
        reply = self._firefox.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _act(self, device, actions):
        self._send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])

    def down(self, key):
        self._act("key", [{"type": "keyDown", "value": _KEYS.get(key, key)}])

    def up(self, key):
        self._act("key", [{"type": "keyUp", "value": _KEYS.get(key, key)}])

    def press(self, chord):
        keys = [_KEYS.get(key, key) for key in (chord.split("+") if len(chord) > 1 else chord)]
        downs = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", downs + [{"type": "keyUp", "value": key} for key in reversed(keys)])

    def click(self, x, y, click_count=1, delay=0):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pause", "duration": delay}]
        clicks = [*press, {"type": "pointerUp", "button": 0}] * click_count
        moves = [{"type": "pointerMove", "x": round(x) + nudge, "y": round(y)} for nudge in (1, 0)]
        self._act("pointer", moves + clicks)
