// A practice page. It keeps what the student has done, and Python judges each new line against that.
import { Crashed, Stopped } from "./engine.js";
import { $, data, element, engine, randomName, store, symbolRow, toast, worded } from "./page.js";

const SLOW_MS = 1000;
const VERDICTS = {
  holds: "Holds.",
  fails: "Not so.",
  unreadable: "This could not be read.",
  noted: "Noted. There is nothing here to check.",
  correct: "Correct!",
  rounded: "Correct, as rounded.",
  hint: "Hint.",
  waiting: "Checking…",
};
const links = [...$("#problems").children];
let problem;

// For each problem: the numbers on show, as Python set them, and the work on each part.
const keyOf = (i) => `practice:${data.set.name}:${data.problems[i].digest}`;
const fresh = (page) => ({ page, parts: page.parts.map(() => ({ log: [], typed: "" })) });
const progress = data.problems.map((own, i) => store.get(keyOf(i)) ?? fresh(own.first));
const isSolved = (part) => part.log.some((entry) => entry.isFinal);

function keep(i) {
  store.set(keyOf(i), progress[i]);
  tally();
}

function tally() {
  links.forEach((link, i) => {
    const { parts, page } = progress[i];
    const done = parts.filter((part, j) => (page.parts[j].isJudged ? isSolved(part) : part.solution)).length;
    link.classList.toggle("done", done === parts.length);
    link.ariaCurrent = i === problem ? "page" : null;
    $(".tally", link).textContent = done === parts.length ? "✓" : `${done}/${parts.length}`;
  });
}

function complain(error) {
  if (error instanceof Crashed)
    toast("That was too much for Python in a browser. It has started again, and your work is kept.");
  else if (!(error instanceof Stopped)) toast(error.message);
}

function logEntry({ line, verdict, text, mistake }) {
  const name = mistake ? [element("span", { className: "mistake" }, mistake.replaceAll("-", " ")), " "] : [];
  const reply = element("p", {}, element("strong", {}, VERDICTS[verdict]), " ", ...name, ...worded(text));
  return element("li", { className: verdict }, ...(line === null ? [] : [element("pre", {}, line)]), reply);
}

function partCard(i, part) {
  const { page, parts } = progress[i];
  const [{ label, asked, isJudged }, work] = [page.parts[part], parts[part]];
  const card = $("#part").content.firstElementChild.cloneNode(true);
  const [input, log] = [$("input", card), $(".log", card)];
  let queue = Promise.resolve();
  let running;

  function draw() {
    log.append(...work.log.slice(log.children.length).map(logEntry));
    card.classList.toggle("solved", isSolved(work));
    $("form", card).hidden = $(".hint", card).hidden = !isJudged || isSolved(work);
    $(".unjudged", card).hidden = isJudged;
    $(".reveal", card).hidden = Boolean(work.solution);
    $(".solution", card).hidden = !work.solution;
    $(".solution .typeset", card).innerHTML = work.solution ?? "";
  }

  async function ask(method, args) {
    running = new AbortController();
    card.ariaBusy = "true";
    const slow = setTimeout(() => ($(".stop", card).hidden = false), SLOW_MS);
    try {
      return (await engine.call(method, { problem: i, key: page.key, part, ...args }, { signal: running.signal }))[0];
    } finally {
      clearTimeout(slow);
      $(".stop", card).hidden = true;
      card.ariaBusy = "false";
    }
  }

  // Lines are judged in the order typed, even while Python is still loading.
  function inTurn(action) {
    queue = queue
      .then(action)
      .catch(complain)
      .then(() => {
        keep(i);
        draw();
      });
  }

  async function reveal() {
    work.solution ??= await ask("solution");
    draw();
    // The button or the field that had the focus has gone.
    if (document.activeElement === document.body || card.contains(document.activeElement))
      $(".solution", card).focus({ preventScroll: true });
  }

  async function judge(line) {
    if (isSolved(work)) return;
    const reply = await ask("judge", { history: work.log.map((entry) => entry.line), line });
    work.log.push({ ...reply, line });
    if (reply.isFinal) inTurn(reveal);
    return reply;
  }

  const type = (text) => (input.value = work.typed = text);

  $("form", card).onsubmit = (event) => {
    event.preventDefault();
    const line = input.value.trim();
    if (!line) return;
    input.value = "";
    const waiting = $(".waiting", card).appendChild(logEntry({ line, verdict: "waiting", text: "" }));
    inTurn(async () => {
      let reply;
      try {
        reply = await judge(line);
      } finally {
        waiting.remove();
        // A line that was not taken comes back, to be mended.
        type(input.value || (!reply || ["fails", "unreadable"].includes(reply.verdict) ? line : ""));
      }
    });
  };
  input.oninput = () => {
    work.typed = input.value;
    keep(i);
  };
  symbolRow($(".symbols", card), (before, after) => {
    input.setRangeText(before, input.selectionStart, input.selectionEnd, "end");
    input.setRangeText(after, input.selectionEnd, input.selectionEnd, "start");
    input.oninput();
    input.focus();
  });
  $(".hint", card).onclick = () => inTurn(() => judge(null));
  $(".reveal", card).onclick = () => inTurn(reveal);
  $(".stop", card).onclick = () => running.abort();
  $(".label", card).textContent = label;
  $(".asked .typeset", card).innerHTML = asked; // Python has escaped the author's text.
  input.ariaLabel = `Your working for ${label}`;
  type(work.typed);
  draw();
  return card;
}

function show() {
  const wanted = Number(location.hash.slice(1)) - 1;
  problem = wanted in links ? wanted : 0;
  const [{ heading, varies }, { page }] = [data.problems[problem], progress[problem]];
  $("#problem h2").textContent = heading;
  $("#wording").innerHTML = page.wording;
  $("#parts").replaceChildren(...page.parts.map((_, part) => partCard(problem, part)));
  $("#renew").hidden = !varies;
  $("#onward").hidden = problem + 1 === links.length;
  $("#onward a").hash = problem + 2;
  tally();
  engine.call("prepare", { problem, key: page.key }).catch(complain);
}

function restart(i, page) {
  progress[i] = fresh(page);
  keep(i);
  if (i === problem) show();
}

const mayClear = () =>
  progress[problem].parts.every((part) => isSolved(part) || !part.log.length) ||
  confirm("Clear your unfinished working on this problem?");

$("#again").onclick = () => mayClear() && restart(problem, progress[problem].page);
$("#renew").onclick = async ({ target }) => {
  if (target.ariaBusy === "true" || !mayClear()) return;
  const i = problem;
  target.ariaBusy = "true";
  const request = { problem: i, key: progress[i].page.key, seed: randomName() };
  await engine.call("renew", request).then(([page]) => restart(i, page), complain);
  target.ariaBusy = "false";
};
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  $("#problem h2").focus({ preventScroll: true });
});
engine.keep(data.files);
show();
