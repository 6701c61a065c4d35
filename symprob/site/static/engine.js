// The page's handle on the worker: calls that can be stopped, and a fresh worker when one dies.

// Python looks for a stop only between its own instructions, so a long call into C has to be killed.
const PATIENCE_MS = 3000;

export class Stopped extends Error {}
export class Crashed extends Error {}

export class Engine {
  #worker;
  #calls = new Map();
  #watches = new Map();
  #count = 0;
  #files = {};
  isReady = false;
  hasFailed = false;

  // `show` gets { share } while something loads, { failure } if Python cannot start, and else {}.
  constructor(site, show) {
    this.site = site;
    this.show = show;
    this.#start();
  }

  #start() {
    let [loaded, total] = [0, this.site.size];
    this.isReady = false;
    this.show({ share: 0 });
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onerror = (event) => this.#crashed(event.message ?? "its worker could not be loaded");
    this.#worker.onmessage = ({ data }) => {
      if ("loaded" in data) {
        loaded += data.loaded;
        if (total) this.show({ share: Math.min(loaded / total, 1), isExtra: this.isReady });
      } else if (data.ready || "loading" in data) {
        [loaded, total, this.isReady] = [0, data.loading ?? 0, true];
        this.show(total ? { share: 0, isExtra: true } : {});
      } else if (data.heeded) clearTimeout(this.#watches.get(data.heeded));
      else if (data.crashed) this.#crashed(data.crashed);
      else this.#reply(data);
    };
    this.#worker.postMessage({ site: this.site });
    this.#worker.postMessage({ id: 0, method: "keep", args: { files: this.#files } });
    for (const call of this.#calls.values()) {
      call.items = [];
      this.#worker.postMessage(call.request);
    }
  }

  #reply({ id, item, again, done, failure }) {
    const call = this.#calls.get(id);
    if (!call) return;
    if (done) this.#end(id, failure && new Error(failure));
    else if (again) call.items = [];
    else {
      call.items.push(item);
      call.each?.(call.items);
    }
  }

  #end(id, error) {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    URL.revokeObjectURL(call.request.token);
    if (error) call.reject(error);
    else call.resolve(call.items);
  }

  #restart() {
    this.#worker.terminate();
    this.#watches.forEach((watch) => clearTimeout(watch));
    this.#watches.clear();
    this.#start();
  }

  #crashed(why) {
    for (const id of this.#calls.keys()) this.#end(id, this.isReady ? new Crashed(why) : new Stopped());
    if (this.isReady) return this.#restart();
    this.#worker.terminate();
    this.hasFailed = true;
    this.show({ failure: why });
  }

  // The files that problems can load, each in base 64.
  keep(files) {
    this.#files = files;
    this.#worker.postMessage({ id: 0, method: "keep", args: { files } });
  }

  // A promise of all the items of the reply. `each` gets those so far, as they come, and `signal` stops the call.
  call(method, args, { each, signal } = {}) {
    return new Promise((resolve, reject) => {
      if (this.hasFailed) return reject(new Stopped());
      const id = ++this.#count;
      const request = { id, method, args, token: signal && URL.createObjectURL(new Blob()) };
      this.#calls.set(id, { request, each, resolve, reject, items: [] });
      this.#worker.postMessage(request);
      signal?.addEventListener("abort", () => {
        if (!this.#calls.has(id)) return;
        this.#end(id, new Stopped());
        this.#worker.postMessage({ cancel: id });
        if (this.isReady)
          this.#watches.set(
            id,
            setTimeout(() => this.#restart(), PATIENCE_MS),
          );
      });
    });
  }
}
