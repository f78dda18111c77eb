"""Make the manual's pictures again: `python docs/images/make.py`. It needs the test extra and Chromium."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import ensemble_tagger as et

IMAGES = Path(__file__).resolve().parent
TEXT = "Can we book that light room before the monsoon?\nMeera likes to water her roses at dawn."


def report(page: Page, run: Path) -> None:
    """The report, from its top to the end of the heat map."""
    page.goto((run / "report.html").as_uri())
    height = page.locator(".errors").evaluate("card => card.offsetTop")
    clip = {"x": 0, "y": 0, "width": 1200, "height": height}
    page.screenshot(path=IMAGES / "report.png", full_page=True, clip=clip)


@contextmanager
def served(run: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "ensemble_tagger", "serve", "model.etm", "--port", "0"]
    with subprocess.Popen(command, cwd=run, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def compare(page: Page, run: Path) -> None:
    with served(run) as address:
        page.goto(address)
        page.fill("#text", TEXT)
        page.locator("button.column", has_text="that").click()
        page.wait_for_selector("#explanation table")
        page.screenshot(path=IMAGES / "workbench.png")


def review(page: Page, run: Path) -> None:
    """The sample's test sentences as raw text, a few of them confirmed."""
    sample = et.read_corpus(IMAGES.parents[1] / "configs" / "sample" / "test.txt")
    text = " ".join(map(" ".join, sample.words)).replace(" .", ".").replace(" ,", ",")
    with served(run) as address:
        page.request.post(f"{address}api/texts", data=text)
        page.goto(f"{address}review")
        for key in ("Enter", "Enter", "Enter", "Home", "1", "Space"):
            page.wait_for_selector("body[aria-busy=false]")
            page.keyboard.press(key)
        page.wait_for_selector("body[aria-busy=false]")
        page.screenshot(path=IMAGES / "review.png", clip={"x": 0, "y": 0, "width": 1200, "height": 600})


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        et.run(IMAGES.parents[1] / "configs" / "quickstart.yaml", Path(folder, "run"))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for picture in (report, compare, review):
            picture(browser.new_page(viewport={"width": 1200, "height": 720}), Path(folder, "run"))
