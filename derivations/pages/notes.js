// Marked notes: a mark opens its card, a count shows only its steps, and the address of a step leads to it.
{
  const filter = (kind) => {
    for (const button of all("[data-filter]")) button.setAttribute("aria-pressed", button.dataset.filter === kind);
    for (const step of all(".step")) {
      step.hidden = Boolean(kind) && step.dataset.kind !== kind;
      step.classList.toggle("listed", step.dataset.kind === kind);
    }
    for (const block of all(".notes, .notes > :not(h2, .step), .notes li")) {
      block.hidden = Boolean(kind) && !block.querySelector(".listed");
    }
  };

  const reveal = (target) => {
    if (!target) return;
    if (target.closest("[hidden]")) filter();
    for (let box = target.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
    target.scrollIntoView();
  };

  const choose = (event) => {
    const target = event.target.closest("[data-filter], [data-step], a[href^='#']:not(.skip)");
    if (target?.dataset.filter) {
      filter(target.getAttribute("aria-pressed") === "true" ? undefined : target.dataset.filter);
    } else if (target?.hash) {
      reveal(document.getElementById(target.hash.slice(1)));
    } else if (target) {
      const card = document.getElementById(target.dataset.step);
      if (card.hidden) filter();
      card.open = !card.open || card.matches(".refuted, .query");
      if (card.open) card.scrollIntoView({ block: "nearest" });
    }
  };

  document.addEventListener("click", choose);
  document.addEventListener("keydown", (event) => {
    if (event.target.matches(".mark") && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      choose(event);
    }
  });
  document.addEventListener("toggle", ({ target: card }) => {
    if (!card.matches(".step")) return;
    for (const mark of all(`.mark[data-step="${card.id}"]`)) mark.classList.toggle("chosen", card.open);
  }, true);
  const follow = () => reveal(document.getElementById(location.hash.slice(1)));
  addEventListener("hashchange", follow);
  follow();
}
