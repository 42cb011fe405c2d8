// Keeps what a page shows of the library true: the sidebar's list, the Undo notices and the title.
// The list keeps its place and its older rows for as long as the tab lasts.
import { openDrawer } from "./appearance.js";

const PLACE_KEY = `glm-playground.sidebar.${document.body.dataset.user}`;
const AFTER_SAVING_MS = 400;

const list = document.getElementById("conversations");
const deletions = document.getElementById("deletions");
const otherTabs = new BroadcastChannel("library");
const place = JSON.parse(sessionStorage.getItem(PLACE_KEY)) ?? { rows: 0, top: 0 };

const deletionsShown = new WeakSet();
let hasActed = false;

const rowCount = () => list.querySelectorAll("li").length;
const openId = () => document.querySelector("#editor [name=conversation]")?.value;
const redraw = () => htmx.trigger(list, "redraw");

list.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt === list) detail.parameters.rows = Math.max(place.rows, rowCount());
  // A row may have been added since the button was drawn.
  else if (detail.elt.matches(".older")) detail.parameters.start = rowCount();
});

// A new conversation's row comes with the answer to Send, so the list is often right already.
document.body.addEventListener("saved", ({ detail: { day } }) => {
  const [current, otherCurrent] = list.querySelectorAll("[aria-current]");
  const isFirstOfToday = current?.matches(`#day-${day} > #row-${openId()}:first-child *`);
  const isBeingRedrawn = list.matches(".htmx-request");
  if (!isFirstOfToday || otherCurrent || isBeingRedrawn) setTimeout(redraw, AFTER_SAVING_MS);
});

list.addEventListener("htmx:beforeSwap", (event) => {
  const isForThisConversation = !openId() || event.detail.requestConfig.parameters.conversation === openId();
  if (event.target !== list || isForThisConversation) return;
  event.preventDefault();
  redraw();
});

document.body.addEventListener("library-changed", () => {
  document.getElementById("dialog").close();
  otherTabs.postMessage("changed");
  hasActed = true;
  redraw();
});
otherTabs.addEventListener("message", redraw);
// A sleeping computer runs no timers, and another device tells this one nothing.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && deletions.childElementCount) redraw();
});

list.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== list) return;
  const [newNotice] = watchDeletions();
  if (hasActed && newNotice) {
    openDrawer(null);
    newNotice.querySelector("button").focus();
  } else if (hasActed && document.activeElement === document.body) {
    document.getElementById("content").focus();
  }
  hasActed = false;
});

// Each notice goes when its time is up, and a tab leaves a conversation that is deleted. Returns the new notices.
function watchDeletions() {
  const notices = [...deletions.children].filter((notice) => !deletionsShown.has(notice));
  for (const notice of notices) {
    deletionsShown.add(notice);
    setTimeout(() => notice.remove(), notice.dataset.seconds * 1000);
    if (notice.dataset.deleted === openId()) location.replace("/");
  }
  return notices;
}

function rememberPlace() {
  place.rows = rowCount();
  // A closed drawer has no scroll position.
  if (list.checkVisibility()) {
    place.top = list.scrollTop;
    place.isAtEnd = place.top > 0 && place.top + list.clientHeight >= list.scrollHeight - 1;
  }
  sessionStorage.setItem(PLACE_KEY, JSON.stringify(place));
}

// The list may be shorter in a drawer, and its last rows must then still be in view.
function scrollToPlace() {
  list.scrollTop = place.isAtEnd ? list.scrollHeight : place.top;
}

async function returnToPlace() {
  const lacksOlderRows = place.rows > rowCount() && list.querySelector(".older");
  if (lacksOlderRows) await htmx.ajax("get", list.getAttribute("hx-get"), { source: list }).catch(() => {});
  // A list that was at its top is left alone, because scrolling makes the browser lay out the page early.
  if (place.top) scrollToPlace();
  // This is for a drawer, which cannot scroll until it opens.
  new ResizeObserver(scrollToPlace).observe(list);
  list.addEventListener("scroll", rememberPlace, { passive: true });
  addEventListener("pagehide", rememberPlace);
}

watchDeletions();
document.addEventListener("DOMContentLoaded", returnToPlace);
