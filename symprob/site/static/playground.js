// The playground: an editor, its answers, and the ways in which a problem comes and goes.
import { Answers } from "./answers.js";
import * as shelf from "./drafts.js";
import { Editor } from "./editor.js";
import { $, data, element, engine, randomName, symbolRow, toast } from "./page.js";

const PAUSE_MS = 180;
const MAX_FILE_BYTES = 20e6;
let draft, filesName, pause;

const editor = new Editor($("#editor"), {
  onChange() {
    draft.text = editor.text;
    shelf.keep(draft);
    answers.abandon();
    clearTimeout(pause);
    pause = setTimeout(() => answers.update(), PAUSE_MS);
  },
  onMove: (line) => answers.follow(line),
});

const answers = new Answers(() => ({ text: editor.text, files: filesName }), {
  mark: (errors) => editor.mark(errors),
  goTo: (place) => editor.goTo(place),
  copy,
});

// What was being written is already stored, so nothing is lost. An example is stored only once it is changed.
function open({ id, time, name, text, files }) {
  draft = { id, time, name, text, files };
  shelf.show(draft);
  editor.text = text;
  answers.show(text === data.opening.text ? data.items : [], text === data.opening.text);
  $("#reading").scrollTop = 0;
  useFiles();
}

function openAsDraft(problem) {
  const same = ({ text, files }) => text === problem.text && JSON.stringify(files) === JSON.stringify(problem.files);
  open(shelf.drafts().find(same) ?? problem);
  shelf.keep(draft);
}

function useFiles() {
  const names = Object.keys(draft.files);
  const chip = (name) => {
    const onclick = () => changeFiles(Object.fromEntries(Object.entries(draft.files).filter(([own]) => own !== name)));
    return element(
      "span",
      {},
      name,
      element("button", { className: "quiet", ariaLabel: `Remove ${name}`, onclick }, "×"),
    );
  };
  $("#files").replaceChildren(...names.map(chip));
  $("#files").hidden = !names.length;
  filesName = names.length ? randomName() : "";
  engine.keep(draft.files);
  answers.update();
}

function changeFiles(files) {
  draft.files = files;
  shelf.keep(draft);
  useFiles();
}

// A .prob or .txt file is a problem. Any other is data or a network, for the problem to load.
async function openFiles(chosen) {
  const files = {};
  for (const file of chosen) {
    if (file.size > MAX_FILE_BYTES) return toast(`${file.name}: the file is larger than ${MAX_FILE_BYTES / 1e6} MB`);
    files[file.name] = shelf.toBase64(new Uint8Array(await file.arrayBuffer()));
  }
  const name = Object.keys(files).find((name) => /\.(prob|txt)$/i.test(name));
  if (!name) {
    changeFiles({ ...draft.files, ...files });
    return toast(`Added. Read it with \`data "${chosen[0].name}"\`, or a network with \`load\`.`);
  }
  const { [name]: own, ...others } = files;
  try {
    const [text] = await engine.call("decoded", { data: own, name });
    openAsDraft({ name: name.replace(/\.\w+$/, ""), text, files: others });
  } catch (error) {
    toast(error.message);
  }
}

async function openLink() {
  if (!shelf.hasLink()) return;
  const { hash } = location;
  history.replaceState(null, "", location.pathname + location.search); // Or a reload would undo later changes.
  try {
    openAsDraft(await shelf.fromLink(hash));
  } catch {
    toast("This link is damaged. It may have been cut short.");
  }
}

function save() {
  const href = URL.createObjectURL(new Blob([editor.text], { type: "text/plain" }));
  element("a", { href, download: `${draft.name}.prob` }).click();
  URL.revokeObjectURL(href);
}

// Safari copies only within the click, so it is handed a promise. A page on plain HTTP has no clipboard at all.
async function copy(promised, message) {
  try {
    const blob = promised.then((text) => new Blob([text], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    toast(message);
  } catch {
    promised.then(showToCopy, (error) => toast(error.message));
  }
}

function showToCopy(text) {
  $("#copy").showModal();
  $("#copy textarea").value = text;
  $("#copy textarea").select();
}

function choose(problem) {
  $("dialog[open]").close();
  open(problem);
}

function listDrafts() {
  const row = (own) => {
    const title = own.text.trim().split("\n")[0].replace(/^#\s*/, "") || "Empty";
    const when = new Date(own.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const remove = () => {
      if (!confirm(`Delete “${title}”?`)) return;
      shelf.discard(own);
      listDrafts();
      $("#blank").focus();
    };
    const words = [element("strong", {}, title), element("span", {}, `${own.name} · ${when}`)];
    const buttons = [
      element("button", { onclick: () => choose(own) }, ...words),
      element("button", { className: "quiet", onclick: remove }, "Delete"),
    ];
    return element("li", { className: "tiles" }, ...buttons);
  };
  $("#shelf ul").replaceChildren(...shelf.drafts().map(row));
}

for (const example of data.gallery.flatMap(([, examples]) => examples)) {
  $(`[data-example="${example.name}"]`).onclick = () => choose(example);
}
for (const dialog of document.querySelectorAll("dialog")) {
  $(".close", dialog).onclick = () => dialog.close();
}
$("#examples").onclick = () => $("#gallery").showModal();
$("#help").onclick = () => $("#guide").showModal();
$("#drafts").onclick = () => {
  listDrafts();
  $("#shelf").showModal();
};
$("#blank").onclick = () => {
  choose({ name: "problem", text: "", files: {} });
  editor.goTo([1, 0]);
};
$("#open").onclick = () => $("#picker").click();
$("#picker").onchange = ({ target }) => openFiles([...target.files]).finally(() => (target.value = ""));
$("#save").onclick = save;
$("#share").onclick = () => copy(shelf.linkTo(draft), "Copied a link that holds the whole problem.");
$("#latex").onclick = () => answers.latex(answers.keys);
symbolRow($(".symbols"), (before, after) => editor.insert(before, after));

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !$("dialog[open]")) answers.stop();
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save();
  }
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    openFiles([...event.dataTransfer.files]);
  },
  { capture: true },
);
addEventListener("hashchange", openLink);

open(shelf.lastDraft() ?? data.opening);
openLink();
