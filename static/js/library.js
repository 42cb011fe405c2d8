// The sidebar and its dialogs: their keys, a deleted conversation's draft, and opening a conversation at what a search found.
import { isApple } from "./app.js";

const dialog = document.getElementById("dialog");

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || !(isApple ? event.metaKey : event.ctrlKey)) return;
  const opener = { k: "open-search", "/": "open-shortcuts" }[event.key.toLowerCase()];
  if (!opener) return;
  event.preventDefault();
  // Another dialog may hold something that was typed.
  if (!dialog.querySelector("textarea, input")) document.getElementById(opener).click();
  else dialog.querySelector("[name=q]")?.select();
});

dialog.addEventListener("keydown", (event) => {
  const stops = [...dialog.querySelectorAll("[name=q], .hit, .older")];
  const place = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (place < 0 || !step || event.isComposing) return;
  event.preventDefault();
  stops[place + step]?.focus();
});

// Enter searches once more and then opens the first result, so that it never opens one for an older query.
dialog.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id === "hits" && detail.requestConfig.triggeringEvent?.type === "submit") dialog.querySelector(".hit")?.click();
  dialog.querySelector("[name=title]")?.select();
  if (isApple) for (const key of dialog.querySelectorAll("[data-modifier]")) key.textContent = "⌘";
});

// A click with a modifier stays an ordinary link, for a new tab.
dialog.addEventListener("click", (event) => {
  const hit = event.target.closest("[data-reveal]");
  if (!hit || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  htmx.ajax("post", hit.dataset.reveal, { source: hit });
});

document.body.addEventListener("managed", () => dialog.close());

// The draft leaves with its conversation. This tab keeps it for as long as it offers Undo.
const undo = document.querySelector("[data-deleted]");
const drafts = `glm-playground.draft.${document.body.dataset.user}.`;
if (undo) {
  const key = drafts + undo.dataset.deleted;
  move(localStorage, key, sessionStorage, `deleted.${key}`);
  undo.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.status === 200 && move(sessionStorage, `deleted.${key}`, localStorage, key));
} else for (const key of Object.keys(sessionStorage)) if (key.startsWith(`deleted.${drafts}`)) sessionStorage.removeItem(key);

function move(from, key, to, newKey) {
  const value = from.getItem(key);
  from.removeItem(key);
  if (value) to.setItem(newKey, value);
}

async function reveal(id) {
  let earlier;
  while (!document.getElementById(id) && (earlier = document.querySelector(".earlier"))) {
    await htmx.ajax("get", earlier.getAttribute("hx-get"), { source: earlier });
    if (earlier.isConnected) break;
  }
  // After the frame in which the main screen scrolls to its end.
  requestAnimationFrame(() => setTimeout(() => document.getElementById(id)?.scrollIntoView()));
}

const at = new URLSearchParams(location.search).get("at");
if (at) {
  history.replaceState(null, "", location.pathname);
  addEventListener("load", () => reveal(at));
}
