"""The site in Chromium: the bytes and seconds before its first live answer, and then each textbook question."""

import gzip
import shutil
import statistics
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

import symprob
from symprob.site.build import build

ROOT = Path(__file__).parent.parent
# From the request to the typeset answer on the page. A name for the files that is new keeps the answer from the cache.
TIMED = """async ([text, files]) => {
  const { engine } = await import(new URL("page.js", document.querySelector("script[type=module]").src));
  const start = performance.now();
  const item = (await engine.call("run", { text, files, width: 36 }, { signal: new AbortController().signal })).at(-1);
  document.querySelector("#results .typeset").innerHTML = item.html;
  document.body.getBoundingClientRect();
  return [performance.now() - start, item.status];
}"""


class Counting(SimpleHTTPRequestHandler):
    def copyfile(self, source, out):
        self.server.sent.append(Path(source.name))
        super().copyfile(source, out)

    def log_message(self, *_):
        pass


def questions():
    """Each question of the worked problems alone, under the facts above it."""
    for path in sorted((ROOT / "tests" / "cases" / "rules").glob("*.prob")):
        try:
            asked = {question.span.line for question in symprob.load(path).questions}
        except symprob.InputError:
            continue
        lines = path.read_text(encoding="utf-8").split("\n")
        for last in sorted(asked):
            kept = (line for number, line in enumerate(lines[:last], 1) if number == last or number not in asked)
            yield f"{path.name}:{last}", "\n".join(kept)


def first_answer(browser, address):
    """The page, and the seconds on the clock and of all Chromium's processes."""
    page, start = browser.new_page(), time.perf_counter()
    page.goto(address)
    page.wait_for_selector("#results[aria-busy=false] .answer")
    seconds = time.perf_counter() - start
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return page, seconds, sum(process["cpuTime"] for process in processes)


def measure(server, playwright):
    program, starts = shutil.which("chromium-headless-shell") or shutil.which("chromium"), []
    for _ in range(5):
        for earlier, *_ in starts[-1:]:
            earlier.close()
        server.sent = []
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        starts.append((browser, *first_answer(browser, f"http://127.0.0.1:{server.server_port}/")))
    _, pages, clock, cpu = zip(*starts, strict=True)
    sent = [path.read_bytes() for path in server.sent]
    plain, packed = sum(map(len, sent)), sum(min(len(data), len(gzip.compress(data, 6))) for data in sent)
    print(
        f"first live answer: {packed / 1e6:.1f} MB compressed ({plain / 1e6:.1f} MB from a server that does not gzip)"
    )
    print(f"  median {statistics.median(clock):.1f} s, worst {max(clock):.1f} s; {statistics.median(cpu):.1f} s of CPU")
    for turn in ("questions", "asked again"):
        timed = [(*pages[-1].evaluate(TIMED, [text, turn + place]), place) for place, text in questions()]
        times = sorted((ms, place) for ms, status, place in timed if status == "exact")
        median, (worst, where) = statistics.median(ms for ms, _ in times), times[-1]
        slow = sum(ms >= 100 for ms, _ in times)
        print(f"{len(times)} {turn}: median {median:.0f} ms, worst {worst:.0f} ms ({where}); {slow} over 100")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        build([], Path(folder), None, print)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Counting, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            measure(server, playwright)


if __name__ == "__main__":
    main()
