// A queue of answers that outlives a reload or a lost signal.
"use strict";

const PREFIX = "civiq:";
const TIMEOUT_MS = 15000;
const LONGEST_WAIT_MS = 15000;
// How long a cleared device keeps typed words, unseen, in case their writer comes back.
const DRAFT_MS = 24 * 3600000;

const $ = (selector) => document.querySelector(selector);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const form = $("#block");
const token = form?.elements.block.value;
const { cookie, owner } = document.body.dataset;

// The queue: by block, the answers by position, each marked once the server has it.
// It lives in memory where the browser refuses storage. An answer leaves it only once the server
// has it, or its owner has erased it, or a message for its owner has taken its place.

const memory = new Map();
// Why the server cannot take a block's answers for now. The next page tries them again.
const held = new Map();

function load(block) {
  try {
    return memory.get(block) ?? JSON.parse(localStorage.getItem(PREFIX + block));
  } catch {
    return null;
  }
}

function store(block, entry) {
  memory.delete(block);
  try {
    if (entry) localStorage.setItem(PREFIX + block, JSON.stringify(entry));
    else localStorage.removeItem(PREFIX + block);
  } catch {
    if (entry) memory.set(block, entry);
  }
}

function blocks() {
  let stored = [];
  try {
    stored = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {}
  return [...new Set([...memory.keys(), ...stored.map((key) => key.slice(PREFIX.length))])];
}

// Typed words stay on the phone until the block is finished: their writer may yet think better.
const unsent = (entry) =>
  Object.entries(entry.answers).filter(([, answer]) => !answer.sent && (entry.finish || !answer.typedAt));
const isOwn = (entry) => entry && (entry.owner ?? owner) === owner;
const ownBlocks = () => blocks().filter((block) => isOwn(load(block)));
const isDue = (entry) => entry && (entry.finish || unsent(entry).length > 0);
const waiting = (among = blocks()) => among.filter((block) => !held.has(block) && isDue(load(block)));

let request = null;

async function post(url, body, more) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), TIMEOUT_MS);
  if (body) request = stop;
  try {
    const response = await fetch(url, { method: "POST", body, signal: stop.signal, ...more });
    return { status: response.status, says: (word) => response.headers.has(`Civiq-${word}`), text: await response.text() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

// True once the server has had its say. It does so in headers, which no proxy or hotspot sends.
async function send(block) {
  const entry = load(block);
  if (!isDue(entry)) return true;
  // The end of a block repeats every answer, in case the server was restored in between.
  const sending = entry.finish ? Object.entries(entry.answers) : unsent(entry);
  const body = new URLSearchParams({ begins: "", quietly: 1, block, whose: entry.whose ?? "" });
  for (const [position, answer] of sending) {
    for (const part of "qcmt") body.set(part + position, answer[part] ?? "");
    for (const field of answer.w ?? []) body.append(`w${position}`, field);
  }
  if (entry.finish) body.set("finish", 1);
  body.set("ends", "");
  // On a shared device no save outlives its page: a late reply would bring back the cookie.
  const reply = await post(entry.url, body, { keepalive: !entry.isShared, credentials: isCleared ? "omit" : "same-origin" });
  if (reply?.says("Saved")) {
    const now = load(block) ?? { answers: {} };
    for (const [position, { t }] of sending) {
      if (now.answers[position]?.t === t) now.answers[position].sent = true;
    }
    const isDone = entry.finish && !unsent(now).length;
    store(block, isDone || !now.url ? null : now);
    if (isDone && isOwn(entry)) page.finished(block);
    return true;
  }
  if (reply?.says("Held")) held.set(block, reply.text);
  else if (reply?.says("Refused")) store(block, { owner: entry.owner, answers: {}, refusal: reply.text });
  else return false;
  if (block === token) page.refuse();
  return true;
}

let isFlushing = false;
let wake = () => {};
const report = (failures) => page.report(!waiting(ownBlocks()).length ? "saved" : failures ? "offline" : "saving");

// Sends until nothing is left, however long that takes. One block that fails holds up no other.
async function flush() {
  if (!document.hidden) wake();
  if (isFlushing) return;
  isFlushing = true;
  for (let failures = 0; waiting().length; ) {
    report(failures);
    let isHeard = true;
    for (const block of waiting()) isHeard = (await send(block)) && isHeard;
    tell();
    failures = isHeard ? 0 : failures + 1;
    report(failures);
    if (isHeard) continue;
    // At random, so that a hall full of phones does not come back in one burst.
    const wait = Math.min(250 * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random());
    await Promise.race([pause(wait), new Promise((resolve) => (wake = resolve))]);
  }
  isFlushing = false;
  tidy();
  tell();
}

// Answers that the server has are kept only to go back to them, while their block is on screen.
function tidy(isLeaving = false) {
  for (const block of blocks()) {
    const entry = load(block);
    const isInHand = block === token || (isOwn(entry) && "detour" in document.body.dataset);
    if (!entry || (isInHand && !isLeaving && !isCleared)) continue;
    if (isOwn(entry) && "withdrawn" in document.body.dataset) store(block, null);
    else if (!entry.finish) {
      const isErased = isOwn(entry) && isLeaving;
      const isKept = ({ sent, typedAt }) =>
        !sent && !(typedAt && (isErased || (entry.isShared && Date.now() - typedAt > DRAFT_MS)));
      const answers = Object.fromEntries(Object.entries(entry.answers).filter(([, answer]) => isKept(answer)));
      const left = Object.keys(answers).length;
      if (left < Object.keys(entry.answers).length) store(block, left ? { ...entry, answers } : null);
    }
  }
}

// Says what of this person's is not saved, until they have read it.
function tell() {
  const [box, { draftLost }] = [$("#unsaved"), document.body.dataset];
  if (!box) return;
  const reason = (block, entry = load(block)) =>
    entry.refusal ?? (held.has(block) ? `${held.get(block)} ${box.dataset.held}` : !isDue(entry) && draftLost);
  const isUnsaved = (entry) => entry.refusal || entry.finish || Object.values(entry.answers).some(({ sent }) => !sent);
  const own = ownBlocks().filter((block) => isUnsaved(load(block)));
  const block = own.find((each) => reason(each));
  $("#all-saved")?.toggleAttribute("hidden", own.length > 0);
  box.hidden = !block;
  if (!block) return;
  const [words, button] = box.children;
  if (words.textContent !== reason(block)) words.textContent = reason(block);
  button.textContent = held.has(block) ? box.dataset.discard : box.dataset.understood;
  button.onclick = () => {
    store(block, null);
    held.delete(block);
    if (block === token) page.finished(block);
    else tell();
  };
}

// Other forms wait for the queue and for a signal, where a browser would show an error page.

async function signal(home) {
  while ((await post(new URL("signal/", home), ""))?.status !== 204) await pause(2000);
}

async function submitPatiently(event) {
  if (event.defaultPrevented) return;
  const sent = event.target;
  event.preventDefault();
  sent.querySelector("button").disabled = true;
  const notice = sent.querySelector("[role=status]");
  const slow = setTimeout(() => Object.assign(notice, { textContent: sent.dataset.patient, hidden: false }), 1500);
  while (waiting(ownBlocks()).length) await pause(200);
  await signal(new URL("..", sent.action));
  clearTimeout(slow);
  if ("leave" in sent.dataset) tidy(true);
  sent.submit();
}

// Takes a person off the screen, with or without a signal. Their unsent answers go on being sent.

let isCleared = false;

function clearScreen() {
  const cleared = $("#cleared");
  if (!cleared || isCleared) return;
  isCleared = true;
  // The reply to a save would renew the cookie of the person who has left.
  request?.abort();
  $("main").replaceChildren(cleared.content);
  document.querySelectorAll("footer, .curtain").forEach((each) => each.remove());
  document.querySelectorAll("[inert]").forEach((each) => (each.inert = false));
  document.title = cleared.dataset.title;
  const [notice, onward] = ["main [role=status]", "main a"].map($);
  // A reload must not send a form again, or show a ticket.
  history.replaceState(null, "", onward.href);
  onward.addEventListener("click", async (event) => {
    event.preventDefault();
    await signal(onward.href);
    while (waiting([...memory.keys()]).length) await pause(200);
    location.replace(onward.href);
  });
  page = { finished() {}, refuse() {}, report: () => (notice.hidden = !waiting().length) };
  page.report();
  $("h1").focus();
  tidy();
  flush();
}

// A page that counts blocks and coins is out of date once a late block gets through.
const recount = () => "draftLost" in document.body.dataset && location.reload();
// What the queue tells the page on screen. round.js puts its own in place of this.
let page = { finished: recount, refuse() {}, report() {} };
document.addEventListener("submit", (event) => "patient" in event.target.dataset && submitPatiently(event));
addEventListener("online", () => wake());
addEventListener("beforeunload", (event) => waiting([...memory.keys()]).length && event.preventDefault());
// The back button must never bring an earlier person's page out of the browser's memory.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// Nor may their page stay open in another tab.
if (cookie && self.BroadcastChannel) {
  const tabs = new BroadcastChannel(cookie);
  tabs.onmessage = ({ data }) => data !== owner && clearScreen();
  tabs.postMessage(owner);
}
// By then the page's other scripts have run.
document.addEventListener("DOMContentLoaded", () => {
  if (token && load(token)?.refusal) page.refuse();
  tidy();
  tell();
  flush();
});
