// CodeMirror, with colours and completions that Python supplies.
import * as completion from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { data, engine } from "./page.js";

// Python counts code points, and JavaScript counts halves of some.
const units = (text, start, end) => [...text].slice(start, end).join("").length;

const recolour = StateEffect.define();
const colouring = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((effect) => effect.is(recolour))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  #pieces = new Map(data.colours);

  constructor(parent, { onChange, onMove }) {
    parent.replaceChildren();
    this.view = new EditorView({ parent });
    this.extensions = [
      lineNumbers(),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      completion.closeBrackets(),
      // Nothing is chosen at first, so that Enter still starts a new line.
      completion.autocompletion({ override: [offers], selectOnOpen: false, icons: false, interactionDelay: 0 }),
      colouring,
      placeholder("P(rain) = 0.3"),
      keymap.of([
        { key: "Tab", run: takeOffer },
        ...completion.closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorState.languageData.of(() => [
        { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
      ]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Facts and questions" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) {
          this.#colour();
          onChange();
        }
        if (selectionSet) onMove(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
  }

  get text() {
    return this.view.state.doc.toString();
  }

  // Another document, with a history of its own.
  set text(text) {
    this.view.setState(EditorState.create({ doc: text.replace(/^\ufeff/, ""), extensions: this.extensions }));
    this.#colour();
  }

  // While Python loads, only the latest text waits for its colours.
  async #colour() {
    this.colouring?.abort();
    const { doc } = this.view.state;
    const all = doc.toJSON();
    const lines = [...new Set(all)].filter((line) => !this.#pieces.has(line));
    const { signal } = (this.colouring = new AbortController());
    const [found] = await (lines.length ? engine.call("colours", { lines }, { signal }).catch(() => []) : [[]]);
    if (!found || doc !== this.view.state.doc) return;
    lines.forEach((line, i) => this.#pieces.set(line, found[i]));
    this.#pieces = new Map(all.map((line) => [line, this.#pieces.get(line)]));
    const marks = all.flatMap((line, i) => {
      let end = doc.line(i + 1).from;
      return this.#pieces.get(line).flatMap(([kind, { length }]) => {
        end += length;
        return kind === "plain" ? [] : Decoration.mark({ class: `is-${kind}` }).range(end - length, end);
      });
    });
    this.view.dispatch({ effects: recolour.of(Decoration.set(marks)) });
  }

  #offset([number, column]) {
    const { doc } = this.view.state;
    return number > doc.lines ? doc.length : doc.line(number).from + units(doc.line(number).text, 0, column);
  }

  mark(errors) {
    const place = ({ from, to }) => ({ from: this.#offset(from), to: this.#offset(to) });
    const marks = errors.map((error) => ({ ...place(error), severity: "error", message: error.message }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  goTo(place) {
    this.view.dispatch({ selection: { anchor: this.#offset(place) }, scrollIntoView: true });
    this.view.focus();
  }

  insert(before, after) {
    const { from, to } = this.view.state.selection.main;
    const insert = before + (after && this.view.state.sliceDoc(from, to) + after);
    this.view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length - after.length } });
    this.view.focus();
  }
}

const typedBefore = (state, pos) => state.sliceDoc(state.doc.lineAt(pos).from, pos);
// A backslash, two letters of a word, or a place where only a method or a distribution can come.
const INVITES = /(\\\p{L}*|[\p{L}_][\p{L}\p{N}_]+|\bby |[\p{L}\]] ~ \p{L}?)$/u;

async function offers({ state, pos, explicit }) {
  const typed = typedBefore(state, pos);
  if (!engine.isReady || !(explicit || INVITES.test(typed))) return null;
  const found = await engine.call("offers", { typed, line: state.doc.lineAt(pos).number }).catch(() => []);
  const from = pos - (found[0]?.length ? units(typed, -found[0].length) : 0);
  const option = ({ text, note }) => {
    const apply = completion.snippet(text.replace(/[{}]/g, "\\$&").replace(/\($/, "(${})"));
    return { label: text, detail: note, apply };
  };
  return { from, options: found.filter(({ text }) => text !== state.sliceDoc(from, pos)).map(option), filter: false };
}

// With no offer on show or on its way, Tab moves on, so the editor is no trap for a keyboard.
function takeOffer(view) {
  const { state } = view;
  const pos = state.selection.main.head;
  if (completion.completionStatus(state) === "pending" && INVITES.test(typedBefore(state, pos))) {
    completion.closeCompletion(view);
    offers({ state, pos }).then((found) => {
      const first = found?.options[0];
      if (first && view.state.doc === state.doc) first.apply(view, first, found.from, pos);
    });
    return true;
  }
  if (!completion.selectedCompletion(state)) completion.moveCompletionSelection(true)(view);
  return completion.acceptCompletion(view);
}
