// What every signed-in page has: the dialog, menus, drawers, copying, local times and error messages.
import "./shell/copy.js";
import "./shell/focus.js";
import "./shell/once.js";
import "./replies/figures.js";
import "./replies/plain.js";
import "./shell/regions.js";
import "./storage.js";
import "./shell/zone.js";
import { closePane } from "./shell/appearance.js";
import { showLocalTimes } from "./shell/times.js";
import { gettext, interpolate } from "./language.js";
import { UNREACHABLE, toast } from "./notify.js";

export const isApple = /Mac|iPhone|iPad/.test(navigator.platform);
// These headers are for posts that do not go through htmx.
export const csrfHeaders = { "X-CSRFToken": JSON.parse(document.body.getAttribute("hx-headers"))["X-CSRFToken"] };

const dialog = document.getElementById("dialog");

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.detail.target === dialog && !dialog.open) dialog.showModal();
  showLocalTimes();
});
// A closed dialog may hold a pasted key, and controls with the same names as the page's.
dialog.addEventListener("close", () => dialog.replaceChildren());

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-close]")) dialog.close();
  askToConfirm(event);
  closeMenus(event.target);
  removeItem(event.target);
});

function askToConfirm(event) {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}

// A click closes each open menu, unless it is inside that menu and chooses nothing.
function closeMenus(clicked) {
  const isChoice = clicked.closest(".menu-list :is(button, a)");
  for (const menu of document.querySelectorAll(".menu[open]")) {
    // The choice is about to be hidden, so it could not keep the focus or get it back from a dialog.
    if (isChoice && menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    if (isChoice || !menu.contains(clicked)) menu.open = false;
  }
}

// A button with data-remove removes its nearest ancestor that matches that selector.
function removeItem(clicked) {
  const button = clicked.closest("[data-remove]");
  if (!button) return;
  const item = button.closest(button.dataset.remove);
  const list = item.parentElement;
  item.remove();
  list.dispatchEvent(new Event("input", { bubbles: true }));
}

// Escape closes the innermost thing that is open, and then counts as used.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  const menu = document.querySelector(".menu[open]");
  const drawer = document.querySelector(".drawer.open");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (drawer && !dialog.open) {
    closePane(drawer);
  } else {
    return;
  }
  event.preventDefault();
}, { capture: true });

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const reason = page.querySelector("[data-reason]")?.textContent;
  toast(reason ?? interpolate(gettext("The server returned HTTP %(status)s. Try again."), { status: xhr.status }));
});
document.addEventListener("htmx:sendError", () => {
  toast(UNREACHABLE);
});

showLocalTimes();
// On a phone the links to the settings are one line that scrolls.
const currentSetting = document.querySelector(".settings-links [aria-current]");
currentSetting?.closest("nav").scrollTo(currentSetting.offsetLeft - innerWidth / 3, 0);

// controls.css names the modifier key on buttons.
if (isApple) document.documentElement.classList.add("apple");
