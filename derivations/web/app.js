// The controls of the browser page. Only HTML that regproof wrote is ever inserted; what a user wrote goes into fields.
{
  const $ = (id) => document.getElementById(id);
  const SETTINGS = { ...JSON.parse($("app").dataset.settings), base: location.href.split("#")[0] };
  const PAUSE = { claim: 100, derive: 250, notes: 400 }; // ms after a key
  const PATIENCE = 6000; // ms for which an answer that is no longer wanted may hold up the next, if it cannot be cancelled
  const LONGEST_LINK = 500_000;
  const STORE = `regproof ${location.pathname.replace(/index\.html$/, "")}`;

  let notice = "";
  const say = (text = notice, fraction = undefined) => {
    const [bar, words] = $("status").children;
    $("status").classList.toggle("bad", text !== "" && text === notice);
    words.textContent = text;
    bar.hidden = fraction === undefined;
    if (fraction) bar.value = fraction;
    else bar.removeAttribute("value");
  };
  const complain = (text) => say((notice = text));

  // ---- The worker does one job at a time. A job is {message, show, isWanted}.
  let worker, running, ticket, timer, pause;
  const queue = [];

  function next() {
    clearTimeout(timer);
    while (!running && queue.length) {
      const job = queue.shift();
      if (!job.isWanted()) continue;
      if (!worker) {
        queue.unshift(job);
        return start();
      }
      running = job;
      URL.revokeObjectURL(ticket);
      ticket = URL.createObjectURL(new Blob());
      worker.postMessage({ ...job.message, ticket });
    }
    if (running && !running.isWanted()) URL.revokeObjectURL(ticket);
    document.body.dataset.state = running || pause ? "busy" : "idle";
    if (!running) say();
    else if (!running.isWanted()) timer = setTimeout(() => (stop(), next()), PATIENCE);
    else if (running.message !== SETTINGS) timer = setTimeout(() => say("Working…", 0), 600);
  }

  function stop() {
    worker.terminate();
    worker = running = undefined;
  }

  function fail(cause) {
    const isLoading = running?.message === SETTINGS;
    stop();
    queue.length = 0;
    complain(isLoading ? `Python could not be loaded, so nothing can be checked: ${cause}` : `regproof failed: ${cause}`);
    next();
  }

  function start() {
    // A worker that is made from a blob is bound by this page's policy, which lets it reach no other host.
    const source = `import ${JSON.stringify(new URL("worker.js", SETTINGS.base))};`;
    worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    worker.onerror = () => fail(location.protocol === "file:" ? "put this folder on a web server." : "worker.js is missing.");
    worker.onmessage = ({ data }) => {
      if (data.failed) return fail(data.failed);
      if (data.prepared) return void (document.body.dataset.prepared = true);
      if (data.done) {
        running = undefined;
        return next();
      }
      if (!running.isWanted()) return;
      if (!data.doing) return running.show(data.result);
      clearTimeout(timer);
      say(data.doing, data.fraction);
    };
    running = { message: SETTINGS, isWanted: () => true };
    worker.postMessage(SETTINGS);
    document.body.dataset.state = "busy";
  }

  function send(message, show, isWanted = () => true) {
    queue.push({ message, show, isWanted });
    next();
  }

  // ---- An input is {model, given, files: [{name, text}]}. Each tab shows one, and keeps as its draft the last typed.
  const string = (value) => (typeof value === "string" ? value : "");
  const isMode = (name) => Object.hasOwn(PAUSE, name);
  const input = (found) => {
    const files = Array.isArray(found.files) && found.files.length ? found.files : [{ text: found.text }];
    return {
      model: [...$("model").options].some((option) => option.value === found.model) ? found.model : "",
      given: string(found.given),
      files: files.map((file) => ({ name: string(file?.name), text: string(file?.text) })),
    };
  };
  const parsed = (read) => {
    try {
      return JSON.parse(read()) ?? {};
    } catch {
      return {};
    }
  };
  const stored = () => parsed(() => localStorage.getItem(STORE));
  const store = (changes) => {
    try {
      localStorage.setItem(STORE, JSON.stringify({ ...stored(), ...changes }));
    } catch {
      complain("This browser will not keep your draft, so copy it before you leave.");
    }
  };

  const inputs = {};
  let mode, asked;

  function ask() {
    pause = clearTimeout(pause);
    const { files, ...assumptions } = inputs[mode];
    const message = (asked = { mode, ...assumptions, ...(mode === "notes" ? { files } : { text: files[0].text }) });
    const show = (html) => {
      const opened = all("#answer details[open]").map((card) => card.id);
      $("answer").innerHTML = html;
      $("answer").classList.remove("stale");
      for (const card of all("#answer .step.proved")) card.open = opened.includes(card.id);
      showScrolling();
    };
    if (files.some((file) => file.text.trim())) return send(message, show, () => asked === message);
    show("");
    next();
  }

  function fill() {
    const { model, given, files } = inputs[mode];
    for (const tab of all(".tabs button")) tab.setAttribute("aria-pressed", tab.dataset.mode === mode);
    for (const element of all("[data-for]")) element.hidden = element.dataset.for !== mode;
    $("app").dataset.shows = mode;
    $("file").replaceChildren(...files.map((file) => new Option(file.name)));
    $("file").hidden = !files[0].name;
    [$("text").value, $("model").value, $("given").value] = [files[0].text, model, given];
    const draft = stored()[mode];
    $("draft").hidden = !draft || JSON.stringify(input(draft)) === JSON.stringify(inputs[mode]);
  }

  function display(newMode, found) {
    if (mode && newMode !== mode) $("answer").replaceChildren();
    mode = newMode;
    inputs[mode] = input(found ?? inputs[mode] ?? stored()[mode] ?? SETTINGS.examples[mode][0]);
    const isOpening = !asked && JSON.stringify(inputs.claim) === JSON.stringify(input(SETTINGS.examples.claim[0]));
    if (!asked && !isOpening) $("answer").replaceChildren();
    $("answer").classList.toggle("stale", !isOpening);
    notice = "";
    fill();
    ask();
  }

  const leaveLink = () => history.replaceState(null, "", SETTINGS.base);
  function keep() {
    leaveLink();
    store({ mode, [mode]: inputs[mode] });
    $("draft").hidden = true;
  }

  const form = document.querySelector("form");
  form.addEventListener("input", ({ target }) => {
    const file = inputs[mode].files[$("file").selectedIndex];
    if (target.id === "file") return void ($("text").value = file.text);
    if (target.id === "files") return;
    file.text = $("text").value;
    Object.assign(inputs[mode], { model: $("model").value, given: $("given").value });
    if (!file.text && file.name && inputs[mode].files.length === 1) {
      file.name = ""; // what comes next is pasted, and may be of another kind
      fill();
    }
    notice = "";
    keep();
    asked = {};
    $("answer").classList.add("stale");
    clearTimeout(pause);
    pause = setTimeout(ask, PAUSE[mode]);
    next();
  });
  $("text").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || mode === "notes" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    ask();
  });

  document.addEventListener("click", (event) => {
    const { id, dataset } = event.target.closest("button") ?? { dataset: {} };
    if (event.target.closest("#answer a")) event.preventDefault(); // the address is for inputs
    if (dataset.mode) {
      leaveLink();
      display(dataset.mode);
      store({ mode });
    } else if (dataset.example || id === "draft") {
      leaveLink();
      display(mode, id === "draft" ? stored()[mode] : SETTINGS.examples[mode][dataset.example]);
    } else if (dataset.use) {
      display(mode, JSON.parse(dataset.use));
      keep();
    } else if (id === "open") {
      $("files").click();
    } else if (id === "link") {
      shareLink();
    }
  });

  // A proof is worked out when its card is first opened.
  document.addEventListener("toggle", ({ target: card }) => {
    const place = card.open && card.querySelector("[data-reading]");
    if (!place) return;
    const message = { mode: "proof", reading: JSON.parse(place.dataset.reading) };
    send(message, (html) => (place.outerHTML = html), () => place.isConnected);
  }, true);

  // ---- A link holds its input after the #, which a browser sends to no server.
  function shareLink() {
    const { model, given, files } = inputs[mode];
    const texts = files.flatMap(({ name, text }) => [["name", name], ["text", text]]);
    const fields = [["mode", mode], ["model", model], ["given", given], ...texts];
    const link = `${SETTINGS.base}#${new URLSearchParams(fields.filter(([key, value]) => value || key === "text"))}`;
    if (link.length > LONGEST_LINK) return complain("This is too long for a link, so send the file itself.");
    history.replaceState(null, "", link);
    copy(link, $("link"));
  }

  function followLink() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!fields.has("text")) return false;
    const names = fields.getAll("name");
    const files = fields.getAll("text").map((text, k) => ({ name: names[k], text }));
    display(isMode(fields.get("mode")) ? fields.get("mode") : "claim", { ...Object.fromEntries(fields), files });
    return true;
  }
  addEventListener("hashchange", followLink);

  // ---- Files are decoded by regproof, as the command decodes them.
  async function take(chosen) {
    if (!chosen.length) return;
    if (chosen.reduce((sum, file) => sum + file.size, 0) > SETTINGS.limit) {
      return complain(`This page takes at most ${SETTINGS.limit / 1e6} MB of files. The command regproof check takes more.`);
    }
    const decode = async (file) => {
      const bytes = await file.arrayBuffer();
      return new Promise((resolve) => send({ name: file.name, bytes }, resolve));
    };
    const unreadable = (file) => () => ({ error: `${file.name} could not be read. Drop files, not a folder` });
    const files = await Promise.all(chosen.map((file) => decode(file).catch(unreadable(file))));
    const faults = files.filter((file) => file.error).map((file) => `${file.error}.`);
    if (faults.length < files.length) {
      display("notes", { files: files.filter((file) => !file.error) });
      if (!stored().notes || stored().notes.files?.[0]?.name) keep(); // a typed draft is on no disk
    }
    if (faults.length) complain(faults.join(" "));
  }
  $("files").addEventListener("change", ({ target }) => take([...target.files]).then(() => (target.value = "")));
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    });
  }

  start();
  if (!followLink()) display(isMode(stored().mode) ? stored().mode : "claim");
}
