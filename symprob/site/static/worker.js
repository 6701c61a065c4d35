// Runs Python off the page's thread. It knows nothing of what the calls mean.
import createPyodideModule from "./pyodide/pyodide.asm.js";
import { loadPyodide } from "./pyodide/pyodide.js";

const HOME = "/packs";
const SIGINT = 2;
const POLL_MS = 50;
const fetchPlainly = fetch;
const loads = new Map();
const cancelled = new Set();
let site, python, started, running;

// Every download is counted, Pyodide's own among them.
self.fetch = async (url, options) => {
  const response = await fetchPlainly(url, options);
  if (!response.ok) throw new Error(`${new URL(response.url).pathname} could not be loaded (${response.status})`);
  count(response.clone().body.getReader()).catch(() => {});
  return response; // The original, since a browser keeps the compiled code only of that.
};

async function count(reader) {
  for (let part; !(part = await reader.read()).done;) postMessage({ loaded: part.value.length });
}

async function download(name) {
  const response = await fetch(new URL(`packs/${name}.pack`, import.meta.url));
  return new Uint8Array(await response.arrayBuffer());
}

// Python's own tarfile would take several times as long.
function unpack(pyodide, pack) {
  const inflate = pyodide.runPython("lambda pack: __import__('lzma').decompress(pack.to_bytes())");
  const bytes = inflate(pack);
  const tar = bytes.toJs();
  bytes.destroy();
  const decoder = new TextDecoder();
  const field = (start, length) => decoder.decode(tar.subarray(start, start + length)).split("\0")[0];
  for (let at = 0; tar[at];) {
    const size = parseInt(field(at + 124, 12), 8);
    const path = [HOME, field(at + 345, 155), field(at, 100)].filter(Boolean).join("/");
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, tar.subarray(at + 512, at + 512 + size), { canOwn: true });
    at += 512 * (1 + Math.ceil(size / 512));
  }
  pyodide.runPython("__import__('importlib').invalidate_caches()");
}

function load(name) {
  const loading = async () => {
    postMessage({ loading: site.packs[name].size });
    try {
      unpack(python.pyodide, await download(name));
    } catch (error) {
      loads.delete(name);
      throw error;
    } finally {
      postMessage({ loading: 0 });
    }
  };
  if (!loads.has(name)) loads.set(name, loading());
  return loads.get(name);
}

// A busy worker gets no messages, and shared memory needs headers that a plain server does not send.
// So each call comes with a blob URL, which the page revokes to stop it. Python reads this as its signal.
const interrupts = {
  get 0() {
    if (!running || performance.now() < running.nextPoll) return 0;
    running.nextPoll = performance.now() + POLL_MS;
    try {
      const request = new XMLHttpRequest();
      request.open("GET", running.token, false);
      request.send();
      return 0;
    } catch {
      return SIGINT;
    }
  },
  set 0(_) {},
};

async function start() {
  const entries = Object.entries(site.packs);
  const [pyodide, ...packs] = await Promise.all([
    loadPyodide({
      createPyodideModule,
      indexURL: new URL("pyodide/", import.meta.url).href,
      stdLibURL: new URL("packs/python.pack", import.meta.url).href,
      lockFileContents: site.lock,
      env: { XDG_CACHE_HOME: `${HOME}/cache`, PYTHONPATH: HOME, PYTHONHASHSEED: "0" },
    }),
    ...entries.filter(([name, pack]) => !pack.modules.length && name !== "python").map(([name]) => download(name)),
  ]);
  packs.forEach((pack) => unpack(pyodide, pack));
  python = { pyodide, symprob: pyodide.pyimport("symprob.site.browser") };
  python.symprob.start(JSON.stringify(Object.fromEntries(entries.map(([name, pack]) => [name, pack.modules]))));
  pyodide.setInterruptBuffer(interrupts);
  postMessage({ ready: true });
}

// Lets other messages in. A timer would do it too, but is slowed down in a hidden tab.
const turn = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });

async function answer({ id, method, args, token }) {
  const replies = python.symprob.call(method, JSON.stringify(args), JSON.stringify(site.set ?? null));
  try {
    while (!cancelled.has(id)) {
      running = token && { token, nextPoll: performance.now() + 2 * POLL_MS };
      const { done, value } = replies.next();
      running = null;
      if (done) return;
      const { item, needs, failure } = JSON.parse(value);
      if (failure) return failure;
      if (needs) {
        if (
          !(await load(needs).then(
            () => true,
            () => false,
          ))
        )
          return "A part of symprob could not be loaded. Check the connection, and try again.";
        postMessage({ id, again: true });
        return await answer({ id, method, args, token });
      }
      postMessage({ id, item });
      await turn();
    }
  } catch (error) {
    running = null;
    if (!(error instanceof python.pyodide.ffi.PythonError)) throw error;
    if (error.type !== "KeyboardInterrupt") return `symprob has a fault: ${error.message.trim().split("\n").at(-1)}`;
  } finally {
    replies.destroy();
  }
}

onmessage = async ({ data }) => {
  try {
    if (data.site) {
      site = data.site;
      await (started = start());
    } else if (data.cancel) {
      cancelled.add(data.cancel);
      postMessage({ heeded: data.cancel });
    } else {
      await started;
      await turn(); // Its cancellation may be waiting too.
      postMessage({ id: data.id, done: true, failure: await answer(data) });
      cancelled.delete(data.id);
    }
  } catch (error) {
    postMessage({
      crashed: String(error.message ?? error)
        .trim()
        .split("\n")
        .at(-1),
    });
  }
};
