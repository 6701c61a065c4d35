// What the playground and the practice pages share.
import { Engine } from "./engine.js";

export const $ = (selector, within = document) => within.querySelector(selector);
export const data = JSON.parse($("#data").textContent);

// Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// symprob's messages put code between backticks.
export const worded = (message) => message.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

let toastTimer;
export function toast(message) {
  $("#toast").replaceChildren(...worded(message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), 2500 + 40 * message.length);
}

function trouble(message) {
  Object.assign($("#trouble"), { textContent: message, hidden: false });
}

export const engine = new Engine({ ...data.engine, set: data.set }, ({ share, isExtra, failure }) => {
  const progress = $("#progress");
  progress.hidden = share === undefined;
  if (share < 1) progress.value = share;
  else progress.removeAttribute("value");
  const words = isExtra ? "Loading more of symprob…" : share < 1 ? "Loading Python…" : "Starting Python…";
  if ($("#status").textContent !== words || progress.hidden) $("#status").textContent = progress.hidden ? "" : words;
  if (failure) trouble(`Python could not start: ${failure}. Reload the page to try again; your work is kept.`);
});

// Each site has its own keys, since sites on one host share the browser's storage.
const PREFIX = `symprob:${new URL(".", location.href).pathname}:`;

function guarded(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// What storage refuses is still kept while the page is open.
const refused = new Map();

export const store = {
  get: (key, area = "localStorage") =>
    refused.get(key) ?? guarded(() => JSON.parse(window[area].getItem(PREFIX + key))),
  keys(start) {
    const own = (guarded(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(PREFIX));
    return [...new Set([...own.map((key) => key.slice(PREFIX.length)), ...refused.keys()])].filter((key) =>
      key.startsWith(start),
    );
  },
  remove(key) {
    refused.delete(key);
    guarded(() => localStorage.removeItem(PREFIX + key));
  },
  // `least` is stored if there is no room for the whole value.
  set(key, value, { area = "localStorage", least } = {}) {
    const write = (own) => guarded(() => window[area].setItem(PREFIX + key, JSON.stringify(own))) !== null;
    if (write(value)) return refused.delete(key);
    refused.set(key, value);
    if (least && write(least))
      trouble("These files are too large for the browser to keep. After a reload, open them again.");
    else trouble("This browser's storage is full or turned off, so your work will not survive a reload.");
  },
};

export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

// The row is one stop for Tab, and the arrows move within it. `insert` gets what goes before and after the cursor.
export function symbolRow(row, insert) {
  const keys = [...row.children];
  row.onmousedown = (event) => event.preventDefault(); // The focus stays, and with it a phone's keyboard.
  for (const key of keys) key.onclick = () => insert(...key.textContent.split(/(?=\)$)/), "");
  row.onkeydown = ({ key, target }) => {
    const next = keys[keys.indexOf(target) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (!next) return;
    [target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}

// A step unfolds wherever it is clicked, unless the reader is selecting its text.
addEventListener("click", ({ target }) => {
  if (target.closest("summary, .why") || !getSelection().isCollapsed) return;
  target.closest(".step")?.querySelector(":scope > .inside")?.toggleAttribute("open");
});
