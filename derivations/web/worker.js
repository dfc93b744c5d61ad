// Runs regproof in Pyodide. The first message holds the settings; each later one is a request or a file to decode.

const STARTER = `
import io, sys, zipfile
from importlib.machinery import PathFinder

class Fetcher:
    "Unpacks each of the site's packages when it is first imported."

    def find_spec(name, path=None, target=None):
        if name not in packages:
            return None
        zipfile.ZipFile(io.BytesIO(download(name).to_bytes())).extractall("/packages/" + name)
        return PathFinder.find_spec(name, ["/packages/" + name])

sys.dont_write_bytecode = True
sys.meta_path.append(Fetcher)
from derivations.web.answers import Host
Host()
`;

async function start({ base, runtime, packages, examples }) {
  const say = (fraction, doing) => postMessage({ fraction, doing });
  // An import cannot wait for a promise, and a worker may block.
  const download = (name) => {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(packages[name], base), false);
    request.responseType = "arraybuffer";
    request.send();
    if (request.status !== 200) throw new Error(`${packages[name]} could not be loaded`);
    return new Uint8Array(request.response);
  };
  say(0.1, "Loading Python…");
  const indexURL = new URL(runtime, base).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL });
  say(0.55, "Loading regproof…");
  const host = pyodide.runPython(STARTER, { globals: pyodide.toPy({ packages, download }) });
  say(0.8, "Warming up…");
  [...host.answer(JSON.stringify({ mode: "claim", ...examples.claim[0] }))];
  return { host, pyodide };
}

let started;
onmessage = async ({ data }) => {
  try {
    if (!started) await (started = start(data));
    const { host, pyodide } = await started;
    if (data.bytes) {
      postMessage({ result: JSON.parse(host.decoded(data.name, pyodide.toPy(new Uint8Array(data.bytes)))) });
    } else if (data.mode) {
      let last = performance.now();
      const progress = (done, total) => {
        if (performance.now() < last + 150) return;
        last = performance.now();
        postMessage({ fraction: done / Math.max(total, 1), doing: "Checking…" });
      };
      for (const html of host.answer(JSON.stringify(data), progress)) postMessage({ result: html });
    }
    postMessage({ done: true });
  } catch (error) {
    postMessage({ failed: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
