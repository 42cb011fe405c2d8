// What is being written survives a reload, and is cleared only once the server has saved it.
// A saved conversation's settings are on the server. A new one's last as long as its tab.
import { form, redraw, redrawWith } from "./form.js";

const attached = document.getElementById("attached");
const isNew = () => !form.elements.head.value;
const keyFor = (name) => `glm-playground.draft.${document.body.dataset.user}.${name}`;
const key = () => keyFor(isNew() ? "new" : form.elements.conversation.value);
const resultBoxes = () => [...form.querySelectorAll("[name=tool_result]")];
const address = () => `/?${new URLSearchParams(["provider", "format", "model"].map((name) => [name, form.elements[name].value]))}`;
const read = (storage, name) => JSON.parse(storage.getItem(name)) ?? {};
let posted = { key: key(), text: "", chips: [] };

function write(storage, name, value) {
  try {
    storage.removeItem(name);
    if (value) storage.setItem(name, JSON.stringify(value));
  } catch {
    // Storage is full; the text is still in its box.
  }
}

function store() {
  const message = form.elements.message.value;
  const typed = Object.fromEntries(resultBoxes().map((box) => [box.dataset.call, box.value]));
  const results = { ...read(localStorage, key()).results, ...typed };
  write(localStorage, key(), (message || Object.values(results).some(Boolean)) && { message, results });
}

function storeSettings() {
  if (!isNew() || location.pathname !== "/") return;
  history.replaceState(history.state, "", address());
  const names = [...form.querySelectorAll("#parameters [name]:not([data-quiet] *)")].map((control) => control.name);
  const data = new FormData(form);
  const values = Object.fromEntries([...names, "system"].map((name) => [name, data.get(name) ?? ""]));
  write(sessionStorage, keyFor("settings"), { address: address(), values });
}

function restoreResults() {
  const empty = resultBoxes().filter((box) => !box.value);
  const { results } = empty.length ? read(localStorage, key()) : {};
  for (const box of empty) box.value = results?.[box.dataset.call] ?? "";
}

export function restore() {
  const draft = read(localStorage, key());
  form.elements.message.value ||= draft.message ?? "";
  restoreResults();
  if (draft.results) redraw();
  const kept = read(sessionStorage, keyFor("settings"));
  // Following a link always gives a clean form.
  if (!isNew() || kept.address !== address() || performance.getEntriesByType("navigation")[0].type === "navigate") return;
  const { system, ...values } = kept.values;
  form.elements.system.value = system;
  form.elements.system.closest("details").open = Boolean(system);
  redrawWith(values);
}

export function notePosted() {
  posted = { key: key(), text: form.elements.message.value, chips: [...attached.children] };
}

export function clearPosted() {
  const { message } = form.elements;
  if (message.value.startsWith(posted.text)) message.value = message.value.slice(posted.text.length);
  for (const chip of posted.chips) chip.remove();
  localStorage.removeItem(posted.key);
  sessionStorage.removeItem(keyFor("settings"));
  store();
}

form.addEventListener("input", ({ target }) => {
  if (["message", "tool_result"].includes(target.name)) store();
  else if (!target.closest("#target")) storeSettings();
});
form.addEventListener("htmx:afterSwap", storeSettings);
document.addEventListener("regions", restoreResults);
