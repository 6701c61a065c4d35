// node compile.mjs PYODIDE FOLDER LEVEL [WHEEL…]: puts a .pyc beside each .py in FOLDER.
// With the wheels that symprob's grammar needs, it also leaves Lark's tables there, in the cache folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [home, folder, level, ...wheels] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(home, "pyodide.mjs")));
// The columns that tracebacks underline would be a quarter of the download.
const pyodide = await loadPyodide({ env: { XDG_CACHE_HOME: "/packs/cache", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/packs", folder);
wheels.forEach((wheel, i) => pyodide.FS.writeFile(`/tmp/${i}.whl`, readFileSync(wheel)));
pyodide.runPython(`
import gc, glob, py_compile, sys, warnings

gc.disable()
warnings.simplefilter("ignore")
for path in glob.glob("/packs/**/*.py", recursive=True):
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(path, path + "c", doraise=True, optimize=${Number(level)}, invalidation_mode=unchecked)
if wheels := glob.glob("/tmp/*.whl"):
    sys.dont_write_bytecode = True
    sys.path += ["/packs", *wheels]
    from symprob.language.grammar import lark

    lark()
`);
