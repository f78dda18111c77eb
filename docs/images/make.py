"""Make the manual's pictures again: `python docs/images/make.py`. It needs the test extra and Chromium."""

import shutil
import subprocess
import sys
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


def compare(page: Page, run: Path) -> None:
    command = [sys.executable, "-m", "ensemble_tagger", "serve", "model.etm", "--port", "0"]
    with subprocess.Popen(command, cwd=run, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.fill("#text", TEXT)
            page.locator("button.column", has_text="that").click()
            page.wait_for_selector("#explanation table")
            page.screenshot(path=IMAGES / "workbench.png")
        finally:
            server.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        et.run(IMAGES.parents[1] / "configs" / "quickstart.yaml", Path(folder, "run"))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for picture in (report, compare):
            picture(browser.new_page(viewport={"width": 1200, "height": 720}), Path(folder, "run"))
