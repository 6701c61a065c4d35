"""A practice page, driven in Chromium as a student would; and its side in Python."""

import re

import pytest
from playwright.sync_api import expect
from typesetting import clipped

from symprob import InputError
from symprob.sets.pages import layout
from symprob.sets.problems import ProblemSet
from symprob.site.practice import Exercises


def enter(part, line):
    count = part.locator(".log:not(.waiting) li").count()
    part.locator("input").fill(line)
    part.locator("input").press("Enter")
    return part.locator(".log:not(.waiting) li").nth(count)


def test_a_student_works_a_problem(visitor, address):
    page = visitor
    page.goto(address + "practice-homework.html")
    expect(page.locator("#wording")).to_contain_text("affects 1% of a population")
    part = page.locator(".part").nth(1)
    expect(enter(part, "P(d | t) = P(t | d)").locator(".mistake")).to_have_text("inverse")
    expect(part.locator("input")).to_have_value("P(d | t) = P(t | d)")
    expect(enter(part, "P(t) = 0.8*0.01 + 0.03*0.99 = 0.0377")).to_have_class("holds")
    part.get_by_text("Hint").click()
    expect(part.locator("li.hint")).to_contain_text("Bayes' rule")
    part.locator("input").fill("P(d | t) = ")

    page.reload()
    expect(part.locator("li")).to_have_class(["fails", "holds", "hint"])
    expect(part.locator("input")).to_have_value("P(d | t) = ")
    expect(part.locator(".solution")).to_be_hidden()
    expect(enter(part, "P(d | t) = 0.008/0.0377 = 80/377")).to_have_class("correct")
    expect(part.locator(".solution")).to_contain_text("because the disease is rare")
    expect(page.locator(".tally").first).to_have_text("1/2")
    page.set_viewport_size({"width": 360, "height": 700})
    assert not clipped(page)

    before = page.inner_text("#wording")
    page.click("#renew")
    expect(page.locator("#wording")).not_to_have_text(before)
    prior, hit, alarm = re.findall(r"\d+%", page.inner_text("#wording"))
    value = int(prior[:-1]) * int(hit[:-1]) + (100 - int(prior[:-1])) * int(alarm[:-1])
    expect(enter(page.locator(".part").first, f"P(t) = {value / 10_000}")).to_have_class("correct")
    page.click("#onward a")
    expect(page.locator("#problem h2")).to_contain_text("Problem 2")


def test_a_set_brings_its_files_and_its_words_stay_text(visitor, address):
    page = visitor
    page.goto(address + "practice-odd.html")
    expect(page.locator("h1")).to_have_text("<b>Odd</b> </script> set")
    expect(page.locator("#wording")).to_contain_text("<img src=x>")
    expect(page.locator("#renew")).to_be_hidden()
    expect(enter(page.locator(".part").first, "<b>0.01</b> = 2")).to_contain_text("<b>")
    picture = page.locator(".part").last
    expect(picture.locator("input")).to_be_hidden()
    picture.get_by_text("Show the solution").click()
    expect(picture.locator(".solution svg")).to_contain_text("spam")
    expect(page.locator("main img, main b")).to_have_count(0)


def exercises(text):
    source = ProblemSet(text, "set.prob")
    return Exercises(text, "set.prob", [layout(source, problem) for problem in source.problems])


def test_new_numbers_differ_and_can_be_answered():
    own = exercises("vary p in {0.5, 0.1, 0.9}\nP(a) = p; P(a & b) = 0.3\n(a) P(b | a)")
    assert all("<mn>0.9</mn>" in next(own.renew(0, None, str(seed)))["wording"] for seed in range(5))
    with pytest.raises(InputError, match="No other numbers"):
        next(exercises("vary p in {0.5, 0.1}\nP(a) = p; P(a & b) = 0.3\n(a) P(b | a)").renew(0, None, "x"))


def test_a_fresh_worker_takes_up_the_history():
    text = "P(d) = 0.04; P(t | d) = 0.85; P(t | ~d) = 0.07\n(a) P(d | t)"
    history = ["P(t) = 0.5", None, "P(t) = 0.1012", None, None]
    own = exercises(text)
    replies = [next(own.judge(0, None, 0, history[:i], line)) for i, line in enumerate(history)]
    assert [reply["verdict"] for reply in replies] == ["fails", "hint", "holds", "hint", "hint"]
    assert next(exercises(text).judge(0, None, 0, history[:-1], None)) == replies[-1] != replies[1]


def test_a_hint_cites_no_line_that_the_student_cannot_see():
    hint = next(exercises("T ~ Exponential(2)\n(a) P(T > 3)").judge(0, None, 0, [], None))["text"]
    assert hint.startswith("For P(T > 3): T is Exponential") and "(fact" not in hint
