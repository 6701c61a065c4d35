// Problems in storage and in links. A problem has a name, a text, and the files that it loads, each in base 64.
import { randomName, store } from "./page.js";

const LINK = "#problem=";
const MAX_LINK_BYTES = 20e6;

export const drafts = () =>
  store
    .keys("draft:")
    .map((key) => store.get(key))
    .filter(Boolean)
    .sort((a, b) => b.time - a.time);

// This tab's own, or else the latest.
export const lastDraft = () => store.get("shown", "sessionStorage") ?? drafts()[0];

export const discard = (draft) => store.remove(draft.id);

export const show = (draft) => store.set("shown", draft, { area: "sessionStorage", least: { ...draft, files: {} } });

// If another tab has changed this draft meanwhile, both versions are kept.
export function keep(draft) {
  if (!draft.id || store.get(draft.id)?.time !== draft.time) draft.id = `draft:${randomName()}`;
  draft.time = Date.now();
  store.set(draft.id, { ...draft }, { least: { ...draft, files: {} } });
  show(draft);
}

export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export async function linkTo({ name, text, files }) {
  const packed = new Blob([JSON.stringify({ name, text, files })])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const code = toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
  return new URL(LINK + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

export const hasLink = () => location.hash.startsWith(LINK);

export async function fromLink(hash) {
  const code = atob(hash.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const limit = new TransformStream({
    transform: (part, out) =>
      (size += part.length) > MAX_LINK_BYTES ? out.error(new RangeError()) : out.enqueue(part),
  });
  const packed = new Blob([Uint8Array.from(code, (character) => character.charCodeAt(0))]).stream();
  const { name, text, files } = await new Response(
    packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).json();
  if (![name, text, ...Object.values(files)].every((value) => typeof value === "string")) throw new TypeError();
  return { name, text, files };
}
