// The search of a page, with the best match first. GREEK maps each Greek letter to its name.
// An item's data-search holds its fields, one a line: its number, title, names, claim, and other words.
{
  const WEIGHTS = [100, 10, 6, 8, 1];
  const ACCENTS = { "\u0302": "hat", "\u0304": "bar", "\u0303": "tilde" };
  const LOOKS = /\\(?:operatorname|math[a-z]+|boldsymbol|bm|text|left|right|[lr]Vert|[Bb]igg?[lr]?)(?![A-Za-z])/g;

  // Var(β̂), Var(beta_hat) and \operatorname{Var}(\hat{\beta}) all come out as: var hat beta.
  const words = (text) =>
    text
      .replace(/ᵀ|\\top/g, " T ")
      .normalize("NFKD")
      .replace(/(\p{L})([\u0302-\u0304])/gu, (_, letter, accent) => ` ${ACCENTS[accent]} ${letter} `)
      .replace(/([A-Za-z]+)[_.](hat|bar|tilde)\b/g, "$2 $1")
      .replace(/\p{Script=Greek}/gu, (letter) => ` ${GREEK[letter] ?? letter} `)
      .replace(LOOKS, " ")
      .replace(/\br[ _-]squared/gi, "r 2")
      .replace(/varepsilon/g, "epsilon")
      .replace(/['’‘ʼ]s\b|\p{M}/gu, "")
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? [];

  // A word may be left unfinished, but a symbol is matched whole, so that R2 does not find R^20.
  const pattern = (text) => {
    const parts = words(text);
    const letters = [...parts.join("")].join(" ?");
    return letters && new RegExp(`(?:^| )${letters}${parts.at(-1).length > 2 ? "" : "(?: |$)"}`, "u");
  };

  const box = document.getElementById("search");
  const results = document.createElement("div");
  results.id = "results";
  document.querySelector("main").prepend(results);
  const items = all("[data-search]").map((element) => {
    const [number, ...fields] = element.dataset.search.split("\n");
    const home = document.createComment("");
    element.before(home);
    return { element, home, number, fields: ["", ...fields.map((field) => words(field).join(" "))] };
  });

  const scorer = (text) => {
    const wanted = pattern(text);
    if (/^\d+\.\d+$/.test(text)) return (item) => (item.number === text ? WEIGHTS[0] : 0);
    // A match counts for more at the start of a field, and in a short one.
    const worth = (field, k) => {
      const at = field.search(wanted);
      return at < 0 ? 0 : WEIGHTS[k] * (1 + (at === 0) + 10 / (10 + field.length));
    };
    return wanted && ((item) => item.fields.reduce((sum, field, k) => sum + worth(field, k), 0));
  };

  const ranked = (query) => {
    const parts = query.replace(/^(?:theorem|thm\.?)\s+(?=\d)/i, "").split(/\s+/).map(scorer).filter(Boolean);
    const whole = scorer(query) || (() => 0);
    const score = (item) => {
      const scores = parts.map((part) => part(item));
      return 3 * whole(item) + (scores.includes(0) ? 0 : scores.reduce((sum, each) => sum + each, 0));
    };
    return items.map((item) => [score(item), item]).filter(([found]) => found).sort((a, b) => b[0] - a[0]);
  };

  const show = (text) => {
    const query = text.trim().slice(0, 200);
    for (const { element, home } of items) if (element.parentNode === results) home.after(element);
    const found = query ? ranked(query) : [];
    results.append(...found.map(([, item]) => item.element));
    document.getElementById("found").textContent = query && `${found.length} of ${items.length} match`;
    document.body.classList.toggle("searching", query !== "");
  };

  // A search is a place in the history, and each place remembers how far it was scrolled.
  const remember = (more) => history.replaceState({ ...history.state, y: scrollY, ...more }, "");
  box.addEventListener("input", () => {
    if (history.state?.query === undefined) {
      remember();
      history.pushState({ from: scrollY }, "", location.href.split("#")[0]);
    }
    show(box.value);
    scrollTo(0, box.value.trim() ? 0 : history.state.from);
    remember({ query: box.value });
  });
  document.addEventListener("click", (event) => event.target.closest("a[href^='#']") && remember());
  const restore = () => {
    show((box.value = history.state?.query ?? ""));
    if (history.state) scrollTo(0, history.state.y);
    else document.getElementById(location.hash.slice(1))?.scrollIntoView();
  };
  addEventListener("popstate", restore);
  if (history.state?.query) restore();

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && document.activeElement !== box) {
      event.preventDefault();
      box.focus({ preventScroll: true });
      box.scrollIntoView({ block: "nearest" });
    }
  });
}
