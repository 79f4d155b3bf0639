"""A real JupyterLab on this machine's loopback address, in a headless browser."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest

from tests.support import environment

BROWSERS = "chromium", "chromium-browser", "google-chrome", "chrome"
# Nothing here needs the network.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PATIENCE_SECONDS = 180


@contextlib.contextmanager
def jupyter_lab(folder):
    """Gives an empty notebook with a running kernel, or skips the test."""
    remedy = "install the extra `browser`, as scripts/test --full does"
    pytest.importorskip("jupyterlab", reason=f"there is no JupyterLab: {remedy}")
    api = pytest.importorskip("playwright.sync_api", reason=f"there is no Playwright: {remedy}")
    browser = os.environ.get("CHROME") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if browser is None:
        pytest.skip("there is no browser: install Chromium or Chrome, or give its path in CHROME")
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "play.ipynb")
    with _server(folder) as address, api.sync_playwright() as playwright:
        api.expect.set_options(timeout=1000 * PATIENCE_SECONDS)
        chromium = playwright.chromium.launch(executable_path=browser, args=FLAGS)
        try:
            page = chromium.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(1000 * PATIENCE_SECONDS)
            page.goto(address)
            yield Lab(page)
        finally:
            chromium.close()


@contextlib.contextmanager
def _server(folder):
    token = secrets.token_hex()
    homes = "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"
    variables = environment(JUPYTER_TOKEN=token, **dict.fromkeys(homes, str(folder / ".jupyter")))
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (folder / "lab.log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
        server = subprocess.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "is running at" not in (said := (folder / "lab.log").read_text()):
            assert server.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.2)
        (notice,) = (folder / ".jupyter").glob("jpserver-*.json")
        yield f"{json.loads(notice.read_text())['url']}lab/tree/play.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait()


class Lab:
    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('filebrowser:activate')")

    def start(self, code):
        """Runs the code in the notebook's one cell, and gives its outputs."""
        self.page.evaluate(
            """code => {
                jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(code);
                window.running = jupyterapp.commands.execute("notebook:run-cell");
            }""",
            code,
        )
        return self.page.locator(".jp-OutputArea")

    def run(self, code):
        outputs = self.start(code)
        self.page.evaluate("running")
        return outputs

    def set_theme(self, name):
        theme = f"JupyterLab {name}"
        change = "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
        self.page.evaluate(change, theme)
        self.page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
