// Keeps the cards beside the editor in step with its text.
import { Crashed, Stopped } from "./engine.js";
import { $, element, engine, worded } from "./page.js";

// A quick answer should not flash "Working…" first.
const SLOW_MS = 300;
const READING_TICKS = 3;
const CARD_MARGIN_PX = 60;

export class Answers {
  #skipped = {};
  #run;
  #working;
  #slow;
  #line;
  items = [];

  // `source` gives the text and a name for its files. `actions` has `mark`, `goTo` and `copy`.
  constructor(source, actions) {
    Object.assign(this, { source, actions, list: $("#results") });
    this.width = this.#width();
    new ResizeObserver(() => this.width !== this.#width() && this.#run && this.update()).observe(this.list);
  }

  // In ems, and in steps, so that dragging a window's edge does not set everything again at each pixel.
  // Below the least of these, the style sheet lets each step flow.
  #width() {
    const ems = (this.list.clientWidth - CARD_MARGIN_PX) / parseFloat(getComputedStyle(this.list).fontSize);
    return Math.min(Math.max(2 * Math.floor(ems / 2) - 2, 32), 60);
  }

  // The text has changed, so the run on it is of no use.
  abandon() {
    this.#run?.abort();
    clearInterval(this.#slow);
    this.list.ariaBusy = "true";
  }

  async update() {
    this.abandon();
    const { signal } = (this.#run = new AbortController());
    [this.width, this.#working] = [this.#width(), null];
    const settled = (items) => items.filter((item) => item.kind !== "working");
    let [sofar, ticks] = [[], 0];
    const each = (items) => {
      [sofar, ticks] = [settled(items), 0];
      this.#working = items.at(-1).kind === "working" ? items.at(-1) : null;
    };
    this.#slow = setInterval(() => {
      ticks += engine.isReady;
      const isWorthShowing = this.#working ? !this.keys.includes(this.#working.key) : ticks > READING_TICKS;
      const reading = { kind: "working", from: sofar.at(-1)?.to ?? [1, 0], isReading: true };
      if (isWorthShowing) this.show([...sofar, this.#working ?? reading], false);
    }, SLOW_MS);
    try {
      this.#finish(settled(await engine.call("run", this.#request(), { each, signal })));
      this.warming ??= engine.call("warm", {}).catch(() => {});
    } catch (error) {
      if (error instanceof Stopped) return;
      const message =
        error instanceof Crashed
          ? "This was too much for Python in a browser, which has started again."
          : error.message;
      this.#passOver(message, sofar);
    }
  }

  #request() {
    return { ...this.source(), width: this.width, skipped: this.#skipped };
  }

  latex(keys) {
    this.actions.copy(
      engine.call("latex", { keys, request: this.#request() }).then(([text]) => text),
      "Copied as LaTeX.",
    );
  }

  stop() {
    if (this.list.querySelector(".working")) this.#passOver("Stopped.", this.items.slice(0, -1));
  }

  // The other questions are still answered. If it was a fact that failed, there is nothing to go on from.
  #passOver(message, above) {
    this.abandon();
    const question = this.#working;
    if (question) this.#skipped[question.key] = message;
    this.#finish([...above, { ...question, kind: "skipped", message }], !question);
    if (question) this.update();
  }

  #finish(items, isWhole = true) {
    clearInterval(this.#slow);
    this.show(items, isWhole && !items.at(-1)?.isFatal);
    this.actions.mark(items.filter((item) => item.kind === "error"));
    this.list.ariaBusy = "false";
  }

  // Unless these are all, the cards that were below them stay, dimmed, so that the page does not jump at each key.
  show(items, isWhole = true) {
    const old = [...this.list.children];
    const spare = new Set(old);
    const cards = items.map((item) => {
      const looks = JSON.stringify([item.kind, item.html, item.message, item.from?.[0]]);
      const card = old.find((card) => card.looks === looks && spare.delete(card)) ?? this.#card(item);
      card.classList.remove("stale");
      return Object.assign(card, { item, looks });
    });
    const edge = items.at(-1)?.from?.[0] ?? 0;
    const stale = [...spare].filter(({ item }) => !isWhole && item?.kind === "answer" && item.from[0] > edge);
    stale.forEach((card) => card.classList.add("stale"));
    cards.push(...stale);
    old.filter((card) => !cards.includes(card)).forEach((card) => card.remove());
    cards.forEach((card, i) => this.list.children[i] === card || this.list.insertBefore(card, this.list.children[i]));
    this.items = items;
    $("#empty").hidden = cards.length > 0 || !isWhole;
    $("#whole").hidden = this.keys.length < 2;
    this.follow(this.#line);
  }

  get keys() {
    return this.items.filter((item) => item.kind === "answer").map((item) => item.key);
  }

  // Bring the answer to the cursor's line into view.
  follow(line) {
    this.#line = line;
    for (const card of this.list.children) {
      const isAt = card.item?.from?.[0] <= line && line <= card.item.to?.[0];
      if (isAt && !card.classList.contains("current")) card.scrollIntoView({ block: "nearest", behavior: "smooth" });
      card.classList.toggle("current", isAt);
    }
  }

  #card({ kind, html, message, from, status, isFatal, isReading }) {
    if (kind === "title") return element("h2", {}, message);
    const card = element("article", { className: `card ${kind}` });
    const button = (words, onclick, className = "quiet") => element("button", { className, onclick }, words);
    const tools = element("div", { className: "corner" });
    if (from && !isReading) tools.append(button(`line ${from[0]}`, () => this.actions.goTo(card.item.from)));
    if (kind === "answer") {
      card.dataset.status = status;
      tools.prepend(button("Copy LaTeX", () => this.latex([card.item.key])));
      card.append(element("div", { className: "typeset", innerHTML: html })); // Python has escaped the user's text.
    } else if (kind === "working") {
      card.append(
        element(
          "p",
          {},
          "Working… ",
          button("Stop", () => this.stop(), ""),
        ),
      );
    } else {
      const retry = () => {
        delete this.#skipped[card.item.key];
        this.update();
      };
      card.append(
        element("p", {}, ...worded(message), ...(kind === "skipped" ? [" ", button("Try again", retry, "")] : [])),
      );
      if (isFatal) card.append(element("p", { className: "aside" }, "The lines below wait for this one."));
    }
    card.prepend(tools);
    return card;
  }
}
