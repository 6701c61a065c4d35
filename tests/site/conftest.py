"""A built site, served under a sub-path, and Chromium to visit it."""

import fcntl
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT
from typesetting import program

from symprob.cli.main import main

expect.set_options(timeout=60_000)

# A set with a question that cannot be judged, a file in another folder, and markup in its words.
ODD = """# <b>Odd</b> </script> set

# Is it <img src=x> spam?
documents "../data/mail.csv" smoothing 1
(a) P(Topic = spam)
(b) tree Topic
"""


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """It is built once, whichever process comes first."""
    program("node"), program("npm")
    shared = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent
    folder = shared / "host" / "a course" / "site"
    with (shared / "site.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            mail = (ROOT / "examples" / "mail.csv").read_text(encoding="utf-8")
            for name, text in (("sets/odd.prob", ODD), ("data/mail.csv", mail)):
                (shared / name).parent.mkdir(exist_ok=True)
                (shared / name).write_text(text, encoding="utf-8")
            sets = ROOT / "examples" / "sets" / "homework.md", shared / "sets" / "odd.prob"
            assert main(["site", *map(str, sets), "-o", str(folder)]) == 0
    return folder


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a%20course/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium-headless-shell", "chromium"), args=quiet)


@pytest.fixture(scope="module")
def visitor(browser, address):
    """One tab for a module's tests, since Python takes seconds to start. No request may leave the site."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.requested, page.faults = [], []
    context.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: page.faults.append(error.message))
    page.on("console", lambda note: "Content Security Policy" in note.text and page.faults.append(note.text))
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    assert any(url.endswith("pyodide.asm.wasm") for url in page.requested)
    assert not [url for url in page.requested if not url.startswith((address, "blob:", "data:"))]
    assert not page.faults
