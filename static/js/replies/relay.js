// Gets the frames of live runs over the websocket, or by polling when there is none. It never sends a prompt.
import { gettext } from "../language.js";

const SILENCE_MS = 40_000;
const POLL_MS = 400;
const FIRST_RECONNECT_MS = 200;
const LONGEST_RECONNECT_MS = 15_000;
// Connecting would slow down a page that is still loading. It is put off for this long, unless there is a run to watch.
const FIRST_CONNECT_MS = 150;
const SIGNED_OUT = 4401;

// A frame's "trouble" is one of the first two codes. This script finds the other two itself.
const TROUBLES = {
  unsaved: gettext("This reply is not saved yet: the database cannot be written to. The server keeps trying."),
  unreadable: gettext("This reply may be out of date: the database cannot be read. The server keeps trying."),
  no_socket: [
    gettext("The WebSocket cannot connect. A reverse proxy may be blocking upgrade requests."),
    gettext("Replies still arrive, but less smoothly."),
  ].join(" "),
  unreachable: gettext("The server cannot be reached. This page will update when the connection is back."),
};

const watched = new Map();
let socket;
let silenceTimer;
let failures = 0;
let tickets = 0;
let polling = false;
let everOpened = false;

export function watch(run, onFrame) {
  watched.set(run, { cursor: "", trouble: "", onFrame });
  connectOnce();
  if (isOpen()) subscribe(run);
  else poll();
}

export const unwatch = (run) => watched.delete(run);

const isOpen = () => socket?.readyState === WebSocket.OPEN;

function subscribe(run) {
  const watcher = watched.get(run);
  watcher.ticket = ++tickets;
  socket.send(JSON.stringify({ watch: run, cursor: watcher.cursor, ticket: watcher.ticket }));
}

// Frames that come before the server returns the ticket belong to an earlier subscription.
function receive(frame) {
  const watcher = watched.get(frame.run);
  if (!watcher?.ticket) deliver(frame);
  else if (frame.ticket === watcher.ticket) watcher.ticket = 0;
}

function deliver(frame) {
  const watcher = watched.get(frame.run);
  if (!watcher) return;
  const isNextFrame = frame.from === watcher.cursor;
  if (!isNextFrame && !frame.missing) return;
  watcher.cursor = frame.cursor;
  watcher.trouble = frame.trouble;
  if (frame.done || frame.missing) watched.delete(frame.run);
  showTrouble(currentTrouble());
  watcher.onFrame(frame);
}

function currentTrouble() {
  for (const { trouble } of watched.values()) {
    if (trouble) return trouble;
  }
  // A socket that has worked and is now down says nothing about the proxy.
  return failures > 1 && !everOpened ? "no_socket" : "";
}

function connectOnce() {
  if (!socket) connect();
}

function connect() {
  const origin = location.origin.replace("http", "ws");
  const connection = new WebSocket(`${origin}/socket?language=${document.documentElement.lang}`);
  socket = connection;
  const restartSilenceTimer = () => {
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(reconnect, SILENCE_MS);
  };
  const reconnect = (event) => {
    connection.onopen = null;
    connection.onclose = null;
    connection.onmessage = null;
    connection.close();
    clearTimeout(silenceTimer);
    if (event?.code === SIGNED_OUT) return location.reload();
    setTimeout(connect, Math.min(FIRST_RECONNECT_MS * 2 ** failures, LONGEST_RECONNECT_MS));
    failures += 1;
    poll();
  };
  connection.onclose = reconnect;
  connection.onopen = () => {
    failures = 0;
    everOpened = true;
    showTrouble("");
    for (const run of watched.keys()) subscribe(run);
  };
  connection.onmessage = ({ data }) => {
    restartSilenceTimer();
    const frame = JSON.parse(data);
    if (frame.confirm) connection.send(data);
    else receive(frame);
  };
  restartSilenceTimer();
}

async function poll() {
  if (polling) return;
  polling = true;
  // A socket that is about to open gets a moment to do so.
  if (!failures) await sleep(POLL_MS);
  while (watched.size && !isOpen()) {
    const frames = await Promise.all([...watched].map(([run, { cursor }]) => fetchFrame(run, cursor)));
    if (!frames.some((frame) => frame?.more)) await sleep(POLL_MS);
  }
  polling = false;
}

async function fetchFrame(run, cursor) {
  try {
    const response = await fetch(`/runs/${run}/feed?cursor=${cursor}`, { signal: AbortSignal.timeout(SILENCE_MS) });
    if (response.redirected) return location.reload();
    const frame = response.status === 404 ? { run, missing: true } : await response.json();
    if (!isOpen()) deliver(frame);
    return frame;
  } catch {
    if (!isOpen()) showTrouble("unreachable");
  }
}

function showTrouble(code) {
  const text = TROUBLES[code] ?? "";
  const notice = document.getElementById("connection");
  if (!notice || notice.textContent === text) return;
  notice.textContent = text;
  notice.hidden = !text;
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

setTimeout(connectOnce, FIRST_CONNECT_MS);
