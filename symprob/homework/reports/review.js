// Reviewing: the queue of answers, the one on the desk, and the keys.
// An item is {part, members}: students with the same work, who also have the same decision so far.

const LISTED = 60, NAMED = 40;
const VERDICTS = ["unreadable", "flawed", "wrong", "rounded", "correct", "missing"];
const isReferred = state => state.work.verdict === "unreadable" || state.held;
const FILTERS = {
  referred: isReferred,
  all: () => true,
  short: (state, part) => state.waits || state.score < questions[part].points,
  decided: state => state.decision,
};
let view = "review", filter = "referred", only = "", queue = [], at = 0, unsaved = 0;
let alone = null; // the student whose answers are listed, and where the queue stood before
let drawn = null; // what the form had in it before any typing

const stateOf = ({members, part}) => decisions.state(members[0], part);
const say = text => titled($("status"), text).replaceChildren(text);
const describe = ({members, part}) =>
  `(${questions[part].label}) of ${members.length > 1 ? counted(members.length, "student") : students[members[0]].name}`;

function gathered() {
  if (alone) return questions.map((_, part) => ({part, members: [alone.student]}));
  const items = new Map(), wanted = FILTERS[filter];
  questions.forEach((_, part) => (only === "" || part === Number(only)) && students.forEach((_, student) => {
    const state = decisions.state(student, part);
    if (!wanted(state, part)) return;
    const key = `${state.work.group} ${Decisions.signature(state.decision)}`;
    if (!items.has(key)) items.set(key, {part, members: [], state});
    items.get(key).members.push(student);
  }));
  const rank = ({state}) => isReferred(state) ? 0 : VERDICTS.indexOf(state.work.verdict);
  return [...items.values()].sort((a, b) =>
    Boolean(rank(a)) - Boolean(rank(b)) || a.part - b.part || rank(a) - rank(b) || b.members.length - a.members.length);
}

const placeOf = (student, part) => queue.findIndex(item => item.part === part && item.members.includes(student));

// Go to this answer if it is listed, and otherwise to the first that waits.
function regather(student, part) {
  queue = gathered();
  at = placeOf(student, part);
  if (at < 0) at = Math.max(0, queue.findIndex(item => stateOf(item).waits));
}

function drawQueue() {
  const start = Math.max(0, at - LISTED), end = Math.min(queue.length, at + LISTED);
  const more = (count, place, text) => count > 0 && element("li", button(".dim", () => go(place), `${count} ${text}`));
  const entry = (item, i) => {
    const state = stateOf(item), {members, part} = item;
    const text = readable(state.work.lines.map(line => line[1]).join(" ")).replace(`(${questions[part].label})`, "").trim();
    const made = button(
      "",
      () => go(start + i),
      element("span.dim", questions[part].label),
      text ? element("code.clip", text.slice(0, 60)) : element("span.clip.dim", state.work.verdict === "missing" ? "nothing written" : students[members[0]].name),
      members.length > 1 && element("span.dim", `×${members.length}`),
      element(`span.chip.${tone(state)}`, markText(state)),
    );
    made.tabIndex = -1;
    if (start + i === at) made.setAttribute("aria-current", "true");
    return element("li", made);
  };
  const entries = [more(start, start - 1, "earlier…"), ...queue.slice(start, end).map(entry), more(queue.length - end, end, "more…")];
  $("queue").replaceChildren(...entries.filter(Boolean));
  $("queue").querySelector("[aria-current]")?.scrollIntoView({block: "nearest"});
}

function whose({members, part}) {
  const [first] = members, {name, id, details} = students[first];
  if (members.length === 1) {
    const about = [id && `ID ${id}`, details, `total ${totalOf(first).text}`].filter(Boolean).join(" · ");
    const turn = alone ? button("", leaveStudent, "Back to the list ", element("kbd", "o")) : button("", () => openStudent(first, part), "All their answers ", element("kbd", "o"));
    return [element("h3", "Student"), element("p", element("strong", name), element("span.dim", ` · ${about}`)), element("div.members", turn)];
  }
  const names = members.slice(0, NAMED).map(student => button(".clip", () => openStudent(student, part), students[student].name));
  const rest = members.length > NAMED && element("span.dim", `and ${members.length - NAMED} more`);
  return [element("h3", `${counted(members.length, "student")} wrote this; pick one to mark apart`), element("div.members", names, rest)];
}

// Work that the marker could not place may stand under another label.
function otherAnswers({members, part}, open) {
  const others = questions.flatMap(({label}, other) => {
    const work = workOf(members[0], other);
    return other !== part && work.lines.length ? [element("p.dim", `(${label})`), working(work)] : [];
  });
  const summary = element("summary", `What ${students[members[0]].name} wrote for the other parts`);
  return others.length > 0 && Object.assign(element("details", summary, others), {open});
}

function drawAnswer(item) {
  const state = stateOf(item), {work, decision, held} = state, {label, points} = questions[item.part];
  const {text, facts} = data.solutions[work.solution];
  $("facts").replaceChildren(element("h3", "The problem"), working({lines: data.facts[facts]}));
  const automatic = work.verdict === "unreadable" ? "Why it was referred" : `symprob: ${standing({work})}, ${shown(work.score)} / ${shown(points)}`;
  const earlier = held && (decision.score === null ? "comment" : `mark of ${shown(decision.score)} / ${shown(decision.points)}`);
  const unread = students[item.members[0]].unread.filter(sentence => !work.feedback.includes(sentence));
  $("answer").replaceChildren(element(
    "div",
    element("div.title", element("h2", `(${label}) `, element("code", text)), element(`span.chip.${tone(state)}`, standing(state))),
    held && element("p.tinted.flawed", `Your earlier ${earlier} does not count, because ${held}. Confirm it, mark again, or remove it.`),
    element("h3", "Work"),
    work.lines.length ? working(work) : element("p.dim", work.verdict === "missing" ? "Nothing was written." : "There is no text to show; open what the student handed in."),
    unread.map(sentence => element("p.tinted.unreadable", sentence)),
    element(`p.tinted.${work.verdict}`, element("strong", automatic), work.feedback && "\n", withCode(work.feedback)),
    work.fits && element("p.tinted.flawed", work.fits),
    whose(item),
    work.leans && element("p.dim", "This answer draws on the student's other answers, so it is grouped only where those agree too."),
    otherAnswers(item, state.waits && (work.leans || !work.lines.length)),
  ));
  $("score").value = state.byPerson ? decimal(decision.score, 6) : "";
  $("score").placeholder = work.score === null || held ? "" : shown(work.score);
  $("comment").value = decision?.comment ?? "";
  $("worth").textContent = `/ ${shown(points)}`;
  $("save").textContent = item.members.length > 1 ? `Mark ${item.members.length}` : "Mark";
  $("accept").hidden = !held;
  $("clear").hidden = !decision;
}

function drawFilters() {
  [$("show").value, $("part").value] = alone ? ["student", ""] : [filter, only];
  $("part").disabled = Boolean(alone);
}

function drawReview() {
  const item = queue[at];
  $("decision").hidden = !item;
  drawFilters();
  $("fault").textContent = "";
  const own = item && stateOf(item).work.solution;
  document.querySelectorAll(".solution").forEach((solution, place) => solution.hidden = place !== own);
  drawQueue();
  if (item) drawAnswer(item);
  else $("answer").replaceChildren(element("p.dim", "There are no such answers."));
  $("answer").scrollTop = 0;
  drawn = item && {item, score: $("score").value, comment: $("comment").value};
  if (item) $("score").focus();
  $("score").select();
}

function drawNotices(ahead) {
  const notice = (...children) => element("p.tinted.flawed", ...children), stranded = decisions.stranded();
  const release = () => {
    stranded.release();
    draw();
  };
  const rescue = () => {
    saveFile(`earlier-${data.file}`, overridesFile(stranded.rows));
    release();
  };
  const revert = () => {
    if (!settle()) return;
    decisions.make(ahead);
    regather();
    draw();
  };
  $("notices").replaceChildren(element(
    "div",
    !decisions.lasting && notice("This browser is not keeping your decisions. Download them before you close or reload the page."),
    ahead.length > 0 && notice(
      `This page was made without ${counted(ahead.length, "decision")} that this browser has kept. They are shown here, and reach the grades once you download and mark again.`,
      button("", revert, "Drop them"),
    ),
    stranded && notice(
      `An earlier page at this address had ${counted(stranded.rows.length, "decision")} that you never downloaded, for another problem or other students.`,
      button("", rescue, "Download"),
      button("", release, "Dismiss"),
    ),
  ));
}

function drawHeader() {
  let waiting = 0;
  students.forEach((_, student) => questions.forEach((_, part) => waiting += decisions.state(student, part).waits));
  const tally = decisions.tally();
  unsaved = tally.unsaved;
  titled($("left"), `${counted(waiting, "answer")} waiting for you`).textContent = waiting || "";
  titled($("unsaved"), `${counted(unsaved, "change")} since the last download`).textContent = unsaved || "";
  $("download").classList.toggle("primary", unsaved > 0);
  $("undo").disabled = !decisions.canUndo;
  drawNotices(tally.ahead);
}

function draw() {
  for (const tab of document.querySelectorAll("[data-view]")) {
    $(tab.dataset.view).hidden = tab.dataset.view !== view;
    if (tab.dataset.view === view) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  drawn = null;
  drawHeader();
  ({review: drawReview, students: () => drawStudents(openStudent), summary: drawSummary})[view]();
}

function record(item, score, comment) {
  const {points} = questions[item.part], isEmpty = score === null && !comment;
  const made = student => isEmpty ? null : {score, comment, points, work: workOf(student, item.part).fingerprint};
  decisions.make(item.members.map(student => [student, item.part, made(student)]));
  say(`${describe(item)}: ${isEmpty ? "decision removed" : score === null ? "comment saved" : `${shown(score)} / ${shown(points)}`}`);
  drawn = null;
  drawHeader();
}

// The mark that is typed: null for none, and NaN for one that will not do.
function typedScore(points) {
  const text = $("score").value.trim().replace(",", "."), [, digits, percent] = /^(\d+\.?\d*|\.\d+) ?(%?)$/.exec(text) ?? [];
  if (!text) return null;
  const score = percent ? digits * points / 100 : Number(digits);
  return Math.abs(score - points) < 1e-6 ? points : score <= points ? Number(score.toFixed(9)) : NaN;
}

const typedComment = () => $("comment").value.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "").trim();

// Save what is typed, before anything takes it off the screen. False if it must be put right first.
function settle() {
  if (!drawn || (drawn.score === $("score").value && drawn.comment === $("comment").value)) return true;
  const {item} = drawn, {points} = questions[item.part], score = typedScore(points), {held, decision} = stateOf(item);
  if (Number.isNaN(score) || (score === null && held && decision.score !== null)) {
    $("fault").textContent = `Type a mark from 0 to ${shown(points)}, or press Esc to drop what you typed.`;
    $("score").focus();
    $("score").select();
    return false;
  }
  record(item, score, typedComment());
  return true;
}

function go(place) {
  if (!settle()) return;
  at = Math.max(0, Math.min(place, queue.length - 1));
  drawReview();
}

function advance() {
  if (at + 1 < queue.length) return go(at + 1);
  if (!settle()) return;
  drawReview();
  const left = $("left").textContent;
  say(left ? `End of the list; ${left} still waiting (n).` : `Nothing is waiting.${unsaved ? " Download your decisions (d)." : ""}`);
}

function give(score) {
  record(queue[at], score === null ? null : Number(score.toFixed(9)), typedComment());
  advance();
}

function confirmHeld() {
  const {held, decision} = stateOf(queue[at]), {points} = questions[queue[at].part];
  if (held) give(decision.score && decision.score * points / decision.points);
}

function remove() {
  if (stateOf(queue[at]).decision) record(queue[at], null, "");
  drawReview();
}

function nextWaiting() {
  if (!settle()) return;
  const waits = item => stateOf(item).waits, later = queue.findIndex((item, i) => i > at && waits(item));
  if (later >= 0) at = later;
  else list("referred", "");
  show("review");
}

function list(nextFilter, part = only) {
  [alone, filter, only] = [null, nextFilter, part];
  regather();
}

function show(next) {
  if (!settle()) return;
  view = next;
  draw();
}

function openStudent(student, part) {
  if (!settle()) return;
  const {members, part: from} = queue[at] ?? {members: []};
  alone = {...alone ?? {members, part: from}, student};
  regather(student, part);
  show("review");
}

function leaveStudent() {
  if (!settle()) return;
  const {members, part, student} = alone;
  alone = null;
  regather(members.find(member => member !== student) ?? student, part);
  draw();
}

function nextMember() {
  const {members, part} = alone ?? queue[at];
  if (members.length) openStudent(members[(members.indexOf(alone?.student) + 1) % members.length], part);
}

function replay(direction) {
  if (!settle()) return;
  const changes = decisions[direction]();
  if (!changes) return say(`There is nothing to ${direction}.`);
  const [student, part] = changes[0];
  regather(student, part);
  if (placeOf(student, part) < 0) {
    list("all", "");
    regather(student, part);
  }
  say(`${direction === "undo" ? "Undone" : "Redone"}: ${describe({members: changes.map(([who]) => who), part})}`);
  draw();
}

function download() {
  if (!settle()) return;
  const rows = decisions.export();
  saveFile(data.file, overridesFile(rows));
  say(`Downloaded ${counted(rows.length, "decision")}. Mark again with --overrides.`);
  draw();
}

function refilter(nextFilter, part = only) {
  if (!settle()) return drawFilters();
  list(nextFilter, part);
  show("review");
}

const worth = () => questions[queue[at].part].points;
const ON_THE_DESK = {
  f: () => give(worth()),
  h: () => give(worth() / 2),
  z: () => give(0),
  a: confirmHeld,
  x: remove,
  c: () => $("comment").focus(),
  o: () => alone ? leaveStudent() : openStudent(queue[at].members[0], queue[at].part),
  ">": nextMember,
  j: () => go(at + 1),
  k: () => go(at - 1),
  ArrowDown: () => go(at + 1),
  ArrowUp: () => go(at - 1),
  Escape: drawReview,
};
const ANYWHERE = {
  n: nextWaiting,
  u: () => replay("undo"),
  r: () => replay("redo"),
  d: download,
  v: () => {
    const names = Object.keys(FILTERS);
    refilter(names[(names.indexOf(filter) + (view === "review" && !alone)) % names.length]);
  },
  s: () => {
    show("students");
    $("search").select();
  },
  Escape: () => show("review"),
  "?": () => $("keys").showModal(),
};

// Letters are commands even in the mark's field, but not once typing has begun there: a comment that is typed in
// the wrong place must not mark anyone.
function isTyping(key) {
  const text = $("score").value;
  return key.length === 1 && text !== "" && text !== drawn.score && !(/^[\d.,%]+$/.test(text) && "cjk".includes(key));
}

function onKey(event) {
  const {key, target} = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("keys").open) return;
  let action = (view === "review" && queue[at] && ON_THE_DESK[key]) || ANYWHERE[key];
  if (target === $("comment")) {
    action = key === "Escape" ? () => $("score").focus() : key === "Enter" && !event.shiftKey && advance;
  } else if (target === $("search")) {
    const openFirst = () => $("gradebook").querySelector(".row > button")?.click();
    action = key === "Escape" ? action : key === "Enter" && openFirst;
  } else if (target.tagName === "SELECT" || (target === $("score") && isTyping(key))) {
    return;
  } else if (!action && view === "review" && /^[\d.,]$/.test(key) && target !== $("score")) {
    $("score").focus();
    $("score").select();
  }
  if (!action && key === "Enter" && event.repeat) event.preventDefault();
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^(?:[jk]|Arrow.*)$/.test(key)) action(); // A key held down must not mark unseen answers.
}

document.addEventListener("keydown", onKey);
$("decision").onsubmit = event => {
  event.preventDefault();
  advance();
};
for (const shortcut of document.querySelectorAll("[data-key]")) shortcut.onclick = ON_THE_DESK[shortcut.dataset.key];
for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => show(tab.dataset.view);
$("show").onchange = $("part").onchange = () => refilter($("show").value, $("part").value);
$("undo").onclick = ANYWHERE.u;
$("download").onclick = download;
$("help").onclick = ANYWHERE["?"];
for (const [id, event, step] of [["search", "input"], ["order", "change"], ["earlier", "click", -1], ["later", "click", 1]]) {
  $(id).addEventListener(event, () => {
    page = step ? page + step : 0;
    drawStudents(openStudent);
  });
}
addEventListener("beforeunload", event => {
  if (!settle() || (!decisions.lasting && unsaved)) event.preventDefault();
});
// Another tab's decision may have split a group. What is being typed here stays.
addEventListener("storage", () => {
  const typed = drawn && {...drawn, now: [$("score").value, $("comment").value]};
  decisions.reload();
  regather(queue[at]?.members[0], queue[at]?.part);
  draw();
  const same = typed && drawn?.item.part === typed.item.part && drawn.item.members.includes(typed.item.members[0]);
  if (same && (typed.now[0] !== typed.score || typed.now[1] !== typed.comment)) [$("score").value, $("comment").value] = typed.now;
});

$("file").textContent = data.file;
$("part").append(...questions.map(({label}, part) => new Option(`(${label})`, part)));
list("referred", "");
if (!queue.length) list("all");
draw();
