// Runs regproof in Pyodide. The first message holds the settings; each later one is a request or a file to decode.

// Python cannot wait for a promise, and a worker may block.
function fetchedNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${address} could not be loaded.`);
  return new Uint8Array(request.response);
}

async function start({ base, runtime, packages, sympy, examples }) {
  const say = (fraction, doing) => postMessage({ fraction, doing });
  const address = (name) => new URL(packages[name], base);
  const fetched = async (name) => {
    const response = await fetch(address(name), { cache: "no-cache" });
    if (!response.ok) throw new Error(`${packages[name]} could not be loaded.`);
    return new Uint8Array(await response.arrayBuffer());
  };
  const early = {};
  const download = (name) => early[name] ?? fetchedNow(address(name));

  say(0.1, "Loading Python…");
  const indexURL = new URL(runtime, base).href;
  const python = import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL }));
  const [pyodide, regproof] = await Promise.all([python, fetched("derivations")]);
  say(0.6, "Loading regproof…");
  pyodide.unpackArchive(regproof, "zip");
  const hook = pyodide.pyimport("derivations.web.packages").Packages(Object.keys(packages), download);
  const host = pyodide.pyimport("derivations.web.answers").Host();
  say(0.85, "Warming up…");
  [...host.answer(JSON.stringify({ mode: "claim", ...examples.claim[0] }))];

  // Between requests, get ready for those that need more.
  const prepare = async () => {
    for (const name of ["markdown_it", "mdurl", "sympy", "mpmath"]) early[name] = await fetched(name);
    for (const _ of hook.prepare(sympy)) await new Promise((resume) => setTimeout(resume));
    postMessage({ prepared: true });
  };
  if (!navigator.connection?.saveData) prepare().catch(() => {}); // a request that needs it will try again
  return { host, pyodide };
}

// A busy worker gets no messages, but it can see that the page has revoked the address of a request's ticket.
function isLive(ticket) {
  try {
    return Boolean(fetchedNow(ticket));
  } catch {
    return false;
  }
}

let started;
onmessage = async ({ data }) => {
  try {
    started ??= start(data);
    const { host, pyodide } = await started;
    if (data.bytes) {
      postMessage({ result: JSON.parse(host.decoded(data.name, pyodide.toPy(new Uint8Array(data.bytes)))) });
    } else if (data.mode) {
      let last = performance.now();
      const progress = (done, total) => {
        if (performance.now() < last + 150) return true;
        last = performance.now();
        postMessage({ fraction: done / Math.max(total, 1), doing: "Checking…" });
        return isLive(data.ticket);
      };
      for (const html of host.answer(JSON.stringify(data), progress)) {
        postMessage({ result: html });
        if (!isLive(data.ticket)) break; // the derivation of a claim that has been edited would hold up the next
      }
    }
    postMessage({ done: true });
  } catch (error) {
    postMessage({ failed: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
