"use strict";
// What every page does: fold the contents on a phone, copy, and say where there is more to scroll to.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page that is served without HTTPS has only the older way.
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    if (!document.execCommand("copy")) return void prompt("Copy this:", text);
  }
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

function showScrolling() {
  const boxes = all(".display, .scroll, pre, p:has(math), .p:has(> .inline)");
  const wide = boxes.map((box) => box.scrollWidth > box.clientWidth + 2);
  boxes.forEach((box, k) => box.classList.toggle("scrolls", wide[k]));
}

{
  const contents = document.querySelector("nav details");
  if (contents && matchMedia("(max-width: 60rem)").matches) contents.open = false;

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-copy]");
    if (button) copy(button.dataset.copy, button);
  });
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault(); // the address may hold a search or an input
    document.querySelector("main").focus();
  });
  document.addEventListener("scroll", ({ target: box }) => {
    box.classList?.toggle("at-end", box.scrollLeft + box.clientWidth > box.scrollWidth - 4);
  }, true);
  let waiting = 0;
  new ResizeObserver(() => {
    cancelAnimationFrame(waiting);
    waiting = requestAnimationFrame(showScrolling);
  }).observe(document.body);
}
