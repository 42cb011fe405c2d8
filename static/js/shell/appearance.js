// The theme and the panes. A pane collapses on a wide screen, and is a drawer on a narrow one.
// The choices are cookies, which playground/site/appearance.py reads to draw the next page the same way.
const PREFIX = "glm_playground_";
const YEAR = 31536000;
const KEY_STEP = 24;
// panes.css has the same limit, for a window that has become smaller.
const NARROWEST_THREAD = 440;

const root = document.documentElement;
const otherTabs = new BroadcastChannel("appearance");
const panes = document.querySelectorAll(".drawer");
const side = document.getElementById("side");
const ruler = document.getElementById("side-ruler");
const separator = document.getElementById("side-separator");

const isDrawer = (pane) => getComputedStyle(pane).position === "fixed";
const togglesOf = (pane) => [...document.querySelectorAll(`[data-drawer=${pane.id}]`)];

function choose(name, value) {
  document.cookie = `${PREFIX}${name}=${value}; path=/; max-age=${value ? YEAR : 0}; samesite=lax`;
  // The message carries the value, because it can reach another tab before the cookie does.
  otherTabs.postMessage([name, value]);
  showChoice(name, value);
}

function showChoice(name, value) {
  if (name === "width") ruler?.setAttribute("width", value || 0);
  else root.dataset[name] = value;
  for (const button of document.querySelectorAll("[data-choose-theme]")) {
    button.ariaPressed = button.dataset.chooseTheme === root.dataset.theme;
  }
  describePanes();
}

function describePanes() {
  for (const pane of panes) {
    for (const toggle of togglesOf(pane)) toggle.ariaExpanded = pane.checkVisibility();
  }
  if (!separator) return;
  separator.ariaValueMax = side.parentElement.offsetWidth - NARROWEST_THREAD;
  separator.ariaValueNow = side.offsetWidth;
}

// Shows the pane with this id, and closes the other drawer. With null, it closes both drawers.
export function openDrawer(id) {
  for (const pane of panes) {
    const opensAsDrawer = pane.id === id && isDrawer(pane);
    pane.classList.toggle("open", opensAsDrawer);
    if (opensAsDrawer) pane.querySelector("a, [aria-selected=true]").focus();
    else if (pane.id === id) expand(pane);
  }
  describePanes();
}

// By default a pane gives way to Compare's columns, so one that is asked for there gets a choice of its own.
function expand(pane) {
  if (!pane.checkVisibility()) choose(pane.id, "");
  if (!pane.checkVisibility()) choose(pane.id, "open");
}

export function closePane(pane) {
  if (isDrawer(pane)) openDrawer(null);
  else choose(pane.id, "closed");
  focusToggle(pane);
}

function focusToggle(pane) {
  togglesOf(pane).find((toggle) => toggle.checkVisibility())?.focus();
}

function togglePane(pane) {
  if (pane.checkVisibility()) return closePane(pane);
  openDrawer(pane.id);
  if (!isDrawer(pane)) focusToggle(pane);
}

document.addEventListener("click", ({ target, isTrusted }) => {
  const themeButton = target.closest("[data-choose-theme]");
  const toggle = target.closest("[data-drawer]");
  if (themeButton) choose("theme", themeButton.dataset.chooseTheme);
  if (toggle) togglePane(document.getElementById(toggle.dataset.drawer));
  else if (isTrusted && !target.closest(".drawer, dialog")) openDrawer(null);
});

function resizeSide(width) {
  const { ariaValueMin: narrowest, ariaValueMax: widest } = separator;
  choose("width", Math.round(Math.max(narrowest, Math.min(width, widest))));
}

if (separator) {
  separator.addEventListener("pointerdown", (event) => separator.setPointerCapture(event.pointerId));
  separator.addEventListener("pointermove", (event) => {
    if (separator.hasPointerCapture(event.pointerId)) resizeSide(innerWidth - event.clientX);
  });
  separator.addEventListener("dblclick", () => choose("width", ""));
  separator.addEventListener("keydown", (event) => {
    const change = { ArrowLeft: KEY_STEP, ArrowRight: -KEY_STEP, Home: -Infinity, End: Infinity }[event.key];
    if (change) resizeSide(side.offsetWidth + change);
    else if (event.key === "Enter") closePane(side);
    else return;
    event.preventDefault();
  });
}

const sizes = new ResizeObserver(describePanes);
for (const element of [root, ...panes]) sizes.observe(element);
otherTabs.addEventListener("message", ({ data }) => showChoice(...data));
