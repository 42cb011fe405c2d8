// The Prompt tab. There is one box for the system prompt: it is here while the tab is open, and else above the thread.
import { openDrawer } from "../../shell/appearance.js";
import { form } from "../controls.js";
import { isAction } from "../form.js";
import { showTab } from "../tabs.js";
import "./template.js";

// Above the thread, a longer prompt stays folded.
const LONGEST_UNFOLDED = 1000;

const panel = document.getElementById("panel-prompt");
const box = document.getElementById("system");
const fold = document.getElementById("system-prompt");
const sendButton = document.getElementById("send");

form.addEventListener("tab-shown", ({ detail: name }) => {
  const place = document.getElementById(name === "prompt" ? "system-tall" : "system-inline");
  if (box.parentElement !== place) place.append(box);
});

function startWriting() {
  showTab("prompt");
  openDrawer("side");
  box.focus();
}

document.getElementById("open-prompt").addEventListener("click", (event) => {
  // A click outside a drawer would close it again.
  event.stopPropagation();
  startWriting();
});

function unfoldIfShort() {
  if (panel.hidden) fold.open = box.value.length > 0 && box.value.length <= LONGEST_UNFOLDED;
}
form.addEventListener("system-replaced", () => fold.open || unfoldIfShort());
form.addEventListener("replaced", () => document.addEventListener("regions", unfoldIfShort, { once: true }));

panel.addEventListener("toggle", ({ target }) => {
  if (target.open) htmx.trigger(target.querySelector(".menu-list"), "menu-opened");
}, { capture: true });

// With nothing to answer again, or with Compare open, running the prompt is the same as Send.
panel.addEventListener("click", (event) => {
  const isSend = !form.elements.head.value || form.querySelector("[name=columns]");
  if (!isSend || !event.target.closest("#run-again")) return;
  event.stopPropagation();
  openDrawer(null);
  sendButton.click();
}, { capture: true });

// On a narrow screen the pane covers what its buttons lead to.
panel.addEventListener("htmx:beforeSend", (event) => {
  if (isAction(event)) openDrawer(null);
});

const usualPlaceholder = form.elements.message.placeholder;
function showPlaceholder() {
  const { message } = form.elements;
  const placeholder = document.getElementById("variables").dataset.placeholder ?? usualPlaceholder;
  // Setting even the same text would make the browser paint the page again.
  if (message.placeholder !== placeholder) message.placeholder = placeholder;
}
document.addEventListener("regions", showPlaceholder);
showPlaceholder();

// Returns the button that runs the prompt, if that is what Ctrl+Enter means in this control.
export function runButtonFor(control) {
  const hasNothingToSend = control === box && !form.elements.message.value;
  if (!panel.contains(control) && !hasNothingToSend) return null;
  return document.getElementById("run-again");
}

if (new URLSearchParams(location.search).has("prompt")) {
  fold.open = false;
  showTab("prompt");
}
if (location.hash === "#prompt") startWriting();
