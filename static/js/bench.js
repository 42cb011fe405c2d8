// The main screen: sending, stopping, following the reply, and the loop on mock results.
import "./compare.js";
import * as draft from "./draft.js";
import { follower } from "./follow.js";
import { cancelRedraw, form, redraw, showFirstError, whenDrawn } from "./form.js";
import { whenUploaded } from "./images.js";
import { stopAll, streaming } from "./replies.js";

const send = document.getElementById("send");
const stop = document.getElementById("stop");
const thread = follower(document.getElementById("thread"));
let mockRound = null;

// A send goes out with what is on the screen: once, and after any redraw or upload that is under way.
form.addEventListener("htmx:confirm", (event) => {
  const { elt, triggeringEvent, issueRequest } = event.detail;
  if (!elt.matches("[data-sends]")) return;
  const waits = [whenDrawn(), whenUploaded()].filter(Boolean);
  const repeated = triggeringEvent?.detail > 1;
  if (repeated || waits.length) event.preventDefault();
  if (!repeated && waits.length) Promise.all(waits).then(() => issueRequest(true));
});

form.addEventListener("htmx:beforeRequest", ({ detail: { elt, requestConfig } }) => {
  if (elt.id === "redraw" || requestConfig.verb !== "post") return;
  cancelRedraw();
  draft.notePosted();
  mockRound = null;
});

// One editor at a time: their boxes have the same names.
form.addEventListener("htmx:beforeSwap", ({ detail: { target } }) => {
  if (target.matches(".turn")) for (const editor of form.querySelectorAll(".editor")) editor.remove();
});

form.addEventListener("htmx:afterSwap", ({ detail: { requestConfig } }) => {
  if (requestConfig.elt.id !== "redraw" && document.getElementById("outcome").hasAttribute("data-invalid")) showFirstError();
});

document.body.addEventListener("saved", ({ detail }) => {
  if (detail.draft) draft.clearPosted();
  for (const turn of form.querySelectorAll(".turn:has(.result-box):not(:last-child)")) {
    if (!detail.awaiting) for (const box of turn.querySelectorAll(".result-box")) box.remove();
  }
  thread.toEnd();
  if (!streaming().length) redraw();
});

document.body.addEventListener("mocks", ({ detail }) => (mockRound = detail.round));
form.addEventListener("reply-grew", thread.follow);
form.addEventListener("reply-ended", () => {
  thread.follow();
  if (mockRound === null) return redraw();
  const source = document.getElementById("mock-round");
  htmx.ajax("post", source.dataset.url.replace(/0$/, mockRound), { source }).then(() => redraw());
});

function showBusy() {
  const busy = streaming().length > 0;
  if (document.activeElement === (busy ? send : stop)) form.elements.message.focus({ preventScroll: true });
  send.disabled = busy;
  stop.hidden = !busy;
}
document.addEventListener("regions", showBusy);
stop.addEventListener("click", (event) => event.detail < 2 && stopAll());

document.addEventListener("keydown", (event) => {
  // Enter confirms a word in an input method; Safari reports that only through the key code.
  if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") stopAll();
  if (event.key !== "Enter" || event.repeat) return;
  const button = event.ctrlKey || event.metaKey
    ? event.target.closest(".editor")?.querySelector("button") ?? send
    : event.target.dataset.enter && document.querySelector(event.target.dataset.enter);
  if (!button) return;
  event.preventDefault();
  button.click();
});

draft.restore();
showBusy();
if (form.elements.head.value) thread.toEnd();
