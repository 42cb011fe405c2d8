// The message being written survives a reload, and is cleared only once the server has saved it.
import { form, redraw } from "./form.js";

const attached = document.getElementById("attached");
const isNew = () => !form.elements.head.value;
const key = () => `glm-playground.draft.${document.body.dataset.user}.${isNew() ? "new" : form.elements.conversation.value}`;
let posted = { key: key(), text: "", chips: [] };

function store() {
  // A saved conversation's system prompt is saved with it.
  const draft = { message: form.elements.message.value, system: isNew() ? form.elements.system.value : "" };
  try {
    localStorage.removeItem(key());
    if (draft.message || draft.system) localStorage.setItem(key(), JSON.stringify(draft));
  } catch {
    // Storage is full or switched off; the draft is still in its box.
  }
}

export function restore() {
  const draft = JSON.parse(localStorage.getItem(key()));
  if (!draft) return;
  form.elements.message.value ||= draft.message;
  if (draft.system) {
    form.elements.system.value = draft.system;
    form.elements.system.closest("details").open = true;
  }
  redraw();
}

export function notePosted() {
  posted = { key: key(), text: form.elements.message.value, chips: [...attached.children] };
}

export function clearPosted() {
  const { message } = form.elements;
  if (message.value.startsWith(posted.text)) message.value = message.value.slice(posted.text.length);
  for (const chip of posted.chips) chip.remove();
  localStorage.removeItem(posted.key);
  store();
}

form.addEventListener("input", (event) => ["message", "system"].includes(event.target.name) && store());
