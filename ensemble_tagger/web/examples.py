"""The API page's examples: the requests of one sitting, in order, with the replies that they got.

tests/web/test_api_examples.py sends them again, and records the replies when run as a script.
"""

import json
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.routing import compile_path

EXAMPLES = Path(__file__).with_name("templates") / "examples.json"

_LINE = 100


def read_examples() -> list[dict[str, Any]]:
    """Each has a `method`, a `url`, perhaps a `body`, and a `reply`. A string stands for plain text."""
    return list(json.loads(EXAMPLES.read_bytes()))


def examples_of(method: str, path: str) -> list[tuple[str, str]]:
    """The command and the reply of each example of an endpoint."""
    return [
        (_command(each), each["reply"] if isinstance(each["reply"], str) else pretty(each["reply"]))
        for each in read_examples()
        if each["method"] == method.upper() and compile_path(path)[0].match(urlsplit(each["url"]).path)
    ]


def _command(example: dict[str, Any]) -> str:
    words, body = ["curl", f"localhost:8000{example['url']}"], example.get("body")
    if example["method"] != ("GET" if body is None else "POST"):
        words += ["-X", example["method"]]
    if body is not None:
        words += ["--data-binary", body] if isinstance(body, str) else ["--json", pretty(body)]
    return shlex.join(words)


def pretty(value: Any, indent: str = "") -> str:
    """JSON in which whatever fits on a line has one, where `json.dumps` gives a line to every number."""
    flat, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if len(indent + flat) <= _LINE or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        items = [f"{pretty(key)}: {pretty(item, inner)}" for key, item in value.items()]
    else:
        items = [pretty(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{flat[-1]}"
