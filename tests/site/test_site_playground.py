"""The playground, driven in Chromium."""

import json
import re
from itertools import combinations
from random import Random

import pytest
from playwright.sync_api import expect
from support import ROOT
from typesetting import clipped

from symprob.site.playground import Playground

FACTS = "P(d) = 0.01\nP(t | d) = 0.9\nP(t | ~d) = 0.05\n"
LONG = "N ~ Uniform(1..3000)\nK[1..3] ~ Binomial(N, 1/365)\nP(N > 1200 | K[1] = 2, K[2] = 1, K[3] = 0)\n1/2 + 1/3"
CORE = sorted((ROOT / "tests" / "cases").glob("*/core-*.prob"))
_RUN = """async text => {
  const { engine } = await import(new URL("page.js", document.querySelector("script[type=module]").src));
  return engine.call("run", { text, width: 36 });
}"""


def settle(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def write(page, text):
    page.focus(".cm-content")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def answer(page, text):
    write(page, text)
    settle(page)
    return page.locator("#results .card")


def written(page):
    return "\n".join(page.locator(".cm-line").all_text_contents())


def copied(page, button, word):
    page.locator(button).first.click()
    expect(page.locator("#toast")).to_contain_text(word)
    return page.evaluate("navigator.clipboard.readText()")


@pytest.fixture(scope="module")
def page(visitor, address):
    visitor.goto(address)
    settle(visitor)
    assert not [url for url in visitor.requested if re.search(r"/(numpy|z3|marking|rare)\.pack", url)]
    return visitor


def test_the_page_is_usable_before_python_comes(browser, address):
    page = browser.new_page()
    held = []
    page.context.route("**/flint.pack", lambda route: held.append(route))
    page.goto(address)
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator(".card.answer").first).to_contain_text("0.154")
    expect(page.locator(".is-keyword").first).to_have_text("tree")
    page.locator(".inside > summary").first.click()
    expect(page.locator(".why").first).to_contain_text("The posterior is the likelihood times the prior")
    while not held:
        page.wait_for_timeout(20)
    held[0].fulfill(status=404)
    expect(page.locator("#trouble")).to_contain_text("flint.pack could not be loaded")
    page.close()


def test_a_page_opened_from_a_file_says_what_to_do(browser, site):
    page = browser.new_page()
    page.goto((site / "index.html").as_uri())
    expect(page.locator("#unserved")).to_be_visible()
    expect(page.locator(".card").first).to_contain_text("0.154")
    page.close()


@pytest.mark.parametrize("path", CORE, ids=lambda path: path.stem)
def test_the_core_cases_have_the_answers_and_steps_of_the_desktop(page, path):
    text = path.read_text(encoding="utf-8")
    found = [item for item in page.evaluate(_RUN, text) if item["kind"] != "working"]
    assert found and found == [item for item in Playground().run(text, 36) if item["kind"] != "working"]


def dense_network():
    """Each pair of causes has an effect that is seen, so the tables are large enough for arrays."""
    random, size, effects = Random(1), 16, {a + b: (a, b) for a, b in combinations("VWXYZ", 2)}
    states = " ".join(f'"s{i}"' for i in range(size))
    lines = ["net {}", *(f"node {name} {{ states = ({states}); }}" for name in "VWXYZ")]
    lines += [f'node {name} {{ states = ("on" "off"); }}' for name in effects]
    lines += [f"potential ({name}) {{ data = ({f'{1 / size} ' * size}); }}" for name in "VWXYZ"]
    for name, (a, b) in effects.items():
        rows = (f"{n / 1000} {(1000 - n) / 1000}" for n in random.choices(range(1, 1000), k=size**2))
        lines.append(f"potential ({name} | {a} {b}) {{ data = ({' '.join(rows)}); }}")
    return "\n".join(lines), f'load "dense.net"; P(V = s0 | {", ".join(f"{name} = on" for name in effects)})'


def test_z3_and_numpy_come_when_they_are_needed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network, question = dense_network()
    (tmp_path / "dense.net").write_text(network)
    answer(page, "")
    page.set_input_files("#picker", tmp_path / "dense.net")
    expect(page.locator("#files")).to_contain_text("dense.net")
    roots = "independent A, B, C; P(A or B) = 0.6; P(A or C) = 0.68; P(B or C) = 0.8; P(A)"
    for text, pack in ((roots, "z3"), (question, "numpy")):
        found, wanted = page.evaluate(_RUN, text)[-1], list(Playground().run(text, 36))[-1]
        assert found == wanted and found["status"] == "exact"
        assert any(url.endswith(f"/{pack}.pack") for url in page.requested)


def test_an_unchanged_answer_stays_as_it_was_left(page):
    cards = answer(page, FACTS + "P(d | t)\n")
    cards.locator(".inside > summary").nth(2).click()
    expect(cards.locator(".why:visible")).to_contain_text("It uses P(d) = 0.01")
    page.focus(".cm-content")
    page.keyboard.type("P(~d)")
    expect(cards.last).to_contain_text("0.99")
    expect(cards.locator(".why:visible")).to_have_count(1)
    assert r"\frac{2}{13}" in copied(page, "text=Copy LaTeX", "LaTeX")


def test_an_error_is_marked_in_its_place(page):
    cards = answer(page, "P(𝐴) = 0.5; P(𝐴) by magic # 😀\nP(~𝐴)")
    expect(page.locator(".cm-lintRange-error")).to_have_text("magic")
    expect(page.locator(".is-comment")).to_have_text("# 😀")
    expect(cards).to_have_class([re.compile("error"), re.compile("answer")])


def test_the_keyboard_is_enough(page):
    page.click("#drafts")
    page.click("#blank")
    answer(page, "P(rainy) = 0.3\n")
    page.keyboard.type("P(rai")
    expect(page.locator(".cm-tooltip-autocomplete li")).to_contain_text(["rainy"])
    for typed, line in (("", "P(rainy)"), (" \\an", "P(rainy ∧)"), (" rai", "P(rainy ∧ rainy)")):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")  # It need not wait for the list.
        expect(page.locator(".cm-line").last).to_have_text(line)
    for key in ("Tab", *["ArrowRight"] * 5, "Enter", "w"):  # Out of the editor, along the symbols, and back.
        page.keyboard.press(key)
    assert written(page) == "P(rainy) = 0.3\nP(rainy ∧ rainy∨w)"


def test_a_long_question_is_stopped_and_the_rest_go_on(page):
    (worker,) = page.workers
    write(page, LONG)
    expect(page.locator(".card.working")).to_contain_text("line 3")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".card")).to_contain_text(["Stopped", "0.833"])
    assert page.workers == [worker]


def test_a_crashed_worker_starts_again_with_nothing_lost(page):
    page.click("#examples")
    page.click("text=A spam filter")
    settle(page)
    before = page.locator(".card").inner_text()
    with page.expect_worker():
        page.workers[0].evaluate("setTimeout(() => { throw new RangeError('crash') })")
    page.faults[:] = [fault for fault in page.faults if fault != "crash"]
    assert answer(page, written(page) + "# again").inner_text() == before


def test_files_are_opened_and_saved(page, tmp_path):
    text = 'data "days.csv"\n# café\nP(¬wet)'
    (tmp_path / "week.prob").write_bytes(text.replace("\n", "\r\n").encode("windows-1252"))
    (tmp_path / "days.csv").write_text("Wet\ntrue\nfalse\nfalse\nfalse\n")
    page.set_input_files("#picker", [tmp_path / "week.prob", tmp_path / "days.csv"])
    expect(page.locator(".card.answer")).to_contain_text("0.75")
    with page.expect_download() as download:
        page.click("#save")
    assert (download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")) == ("week.prob", text)
    page.click("[aria-label='Remove days.csv']")
    expect(page.locator(".card.error")).to_contain_text("days.csv: cannot read it")


def test_a_link_holds_the_problem_as_text_and_no_work_is_lost(page, address):
    name = json.dumps("<img src=x onerror=alert(1)></script>")
    shared = f"# <b>shared</b>\nP({name}) = 0.25\nP(~{name})\nvenn {name}\nP(a) by {name}"
    answer(page, shared)
    link = copied(page, "#share", "link")
    answer(page, "# Mine\nP(a) = 0.125")
    page.goto(link)
    expect(page.locator(".card").first).to_contain_text("<img src=x")
    assert written(page) == shared and page.url == address
    page.keyboard.press("Control+Home")
    write(page, shared + "\n# and more")
    page.reload()
    expect(page.locator(".card.answer").first).to_contain_text("0.75")
    page.goto(link[:-9])
    expect(page.locator("#toast")).to_contain_text("damaged")
    assert written(page) == shared + "\n# and more"
    page.click("#drafts")
    expect(page.locator("#shelf strong").first).to_have_text("<b>shared</b>")
    expect(page.locator("main img, main b, dialog b")).to_have_count(0)
    page.click("#shelf >> text=Mine")
    assert written(page) == "# Mine\nP(a) = 0.125"


def test_a_phone_in_the_dark_shows_everything(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    answer(page, (ROOT / "examples" / "frequencies.prob").read_text(encoding="utf-8"))
    assert not clipped(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 27)")
    expect(page.locator("figure svg").first).to_have_css("filter", re.compile("invert"))
    page.click("#theme")
    expect(page.locator("figure svg").first).to_have_css("filter", "none")
    page.set_viewport_size({"width": 1280, "height": 800})
