"use strict";
{
  const contents = document.querySelector("nav details");
  if (contents && matchMedia("(max-width: 60rem)").matches) contents.open = false;

  const box = document.getElementById("search");
  const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[_–-]/g, " ");
  const items = [...document.querySelectorAll("[data-search]")];

  const filter = () => {
    const words = plain(box.value).split(/\s+/).filter(Boolean);
    for (const item of items) {
      const text = plain(item.dataset.search);
      item.hidden = !words.every((word) => text.includes(word));
    }
    for (const group of document.querySelectorAll(".group")) {
      group.hidden = words.length > 0 && !group.querySelector("[data-search]:not([hidden])");
    }
    for (const link of document.querySelectorAll("nav a")) {
      link.parentElement.hidden = document.getElementById(decodeURIComponent(link.hash.slice(1)))?.hidden;
    }
    const count = items.filter((item) => !item.hidden).length;
    document.getElementById("found").textContent = words.length ? `${count} of ${items.length} match` : "";
    document.body.classList.toggle("searching", words.length > 0);
  };

  if (box) {
    box.addEventListener("input", () => {
      filter();
      scrollTo(0, 0);
    });
    // A link may lead to something that the search has hidden.
    document.addEventListener("click", (event) => {
      const link = event.target.closest("main a[href^='#']");
      if (link && box.value) {
        box.value = "";
        filter();
      }
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "/" && document.activeElement !== box) {
        event.preventDefault();
        box.focus();
      }
    });
  }
}
