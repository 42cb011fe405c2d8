// The sidebar's dialogs: their keys, and opening what a search found.
import { isApple } from "../app.js";

const dialog = document.getElementById("dialog");

document.addEventListener("keydown", (event) => {
  const hasModifier = isApple ? event.metaKey : event.ctrlKey;
  if (event.isComposing || event.altKey || !hasModifier) return;
  const openerId = { k: "open-search", "/": "open-shortcuts" }[event.key.toLowerCase()];
  if (!openerId) return;
  event.preventDefault();
  // An open dialog may hold something that was typed, so it stays.
  if (dialog.querySelector("textarea, input")) dialog.querySelector("[name=q]")?.select();
  else document.getElementById(openerId).click();
});

// A row's button opens the dialog that manages its conversation.
document.getElementById("conversations").addEventListener("click", ({ target }) => {
  if (!target.matches("li > button")) return;
  const address = `${target.previousElementSibling.pathname}/manage`;
  // A failure has been shown as a toast by then.
  htmx.ajax("get", address, { source: target, target: dialog, swap: "innerHTML" }).catch(() => {});
});

dialog.addEventListener("keydown", (event) => {
  const focusable = [...dialog.querySelectorAll("[name=q], .hit, .older")];
  const position = focusable.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (position < 0 || !step || event.isComposing) return;
  event.preventDefault();
  focusable[position + step]?.focus();
});

dialog.addEventListener("htmx:afterSwap", ({ detail }) => {
  // Enter searches once more and then opens the first result, so that it never opens one for an older query.
  const isSubmitted = detail.requestConfig.triggeringEvent?.type === "submit";
  if (detail.target.id === "hits" && isSubmitted) dialog.querySelector(".hit")?.click();
  dialog.querySelector("[name=title]")?.select();
  if (isApple) {
    for (const key of dialog.querySelectorAll("[data-modifier]")) key.textContent = "⌘";
  }
});

// A click with a modifier stays an ordinary link, for a new tab.
dialog.addEventListener("click", (event) => {
  const hit = event.target.closest("[data-reveal]");
  if (!hit || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  htmx.ajax("post", hit.dataset.reveal, { source: hit });
});

// Loads earlier messages until this one is on the page, and scrolls to it.
async function revealMessage(id) {
  while (!document.getElementById(id)) {
    const earlierButton = document.querySelector(".earlier");
    if (!earlierButton) break;
    await htmx.ajax("get", earlierButton.getAttribute("hx-get"), { source: earlierButton });
    const hasFailed = earlierButton.isConnected;
    if (hasFailed) break;
  }
  // This waits out the frame in which the main screen scrolls to its end.
  requestAnimationFrame(() => setTimeout(() => document.getElementById(id)?.scrollIntoView()));
}

const foundId = new URLSearchParams(location.search).get("at");
if (foundId) {
  history.replaceState(null, "", location.pathname);
  addEventListener("load", () => revealMessage(foundId));
}
