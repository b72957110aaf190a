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
const { cookie, owner, home, publicKey } = document.body.dataset;
const has = (mark) => mark in document.body.dataset;
// offline.js and seal.js put their own in place of these.
const hooks = { async finishing() {}, async seal() {}, changed() {}, openSpare: async () => false };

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
  if (entry && block === token && !entry.rank) {
    const rank = Math.max(0, ...blocks().map((each) => load(each)?.rank ?? 0)) + 1;
    entry = { ...entry, rank, cookie, publicKey };
  }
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
const isDue = (entry) => entry && (entry.finish || entry.sealed || unsent(entry).length > 0);
const rankOf = (block) => load(block)?.rank ?? 0;
const waiting = (among = blocks()) =>
  among.filter((block) => !held.has(block) && isDue(load(block))).sort((a, b) => rankOf(a) - rankOf(b));

let request = null;

async function post(url, body, { patienceMs = TIMEOUT_MS, ...more } = {}) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), patienceMs);
  if (body) request = stop;
  try {
    const response = await fetch(url, { method: "POST", body, signal: stop.signal, ...more });
    const { status, headers } = response;
    return { status, headers, says: (word) => headers.has(`Civiq-${word}`), text: await response.text() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

// The end of a block repeats every answer, in case the server was restored in between.
const toSend = (entry) => (entry.finish ? Object.entries(entry.answers) : unsent(entry));

function bodyOf(block, entry) {
  const body = new URLSearchParams({ begins: "", quietly: 1 });
  if (entry.sealed) body.set("sealed", entry.sealed);
  else {
    body.set("block", block);
    body.set("whose", entry.whose ?? "");
  }
  for (const [position, answer] of toSend(entry)) {
    for (const part of "qcmt") body.set(part + position, answer[part] ?? "");
    for (const field of answer.w ?? []) body.append(`w${position}`, field);
  }
  if (entry.finish) body.set("finish", 1);
  body.set("ends", "");
  return body;
}

// This person's blocks that have got through, of which the page is yet to hear.
const arrived = [];

// True once the server has had its say. It does so in headers, which no proxy or hotspot sends.
async function send(block) {
  if (isOwn(load(block)) && load(block).finish) await hooks.finishing(block);
  const entry = load(block);
  if (!isDue(entry)) return true;
  const [sending, body] = [toSend(entry), bodyOf(block, entry)];
  // On a shared device no save outlives its page: a late reply would bring back the cookie.
  const reply = await post(entry.url, body, { keepalive: !entry.isShared, credentials: isCleared ? "omit" : "same-origin" });
  if (reply?.says("Saved")) {
    const now = load(block) ?? { answers: {} };
    for (const [position, { t }] of sending) {
      if (now.answers[position]?.t === t) now.answers[position].sent = true;
    }
    const isDone = (entry.finish || entry.sealed) && !unsent(now).length;
    store(block, isDone || !now.url ? null : now);
    if (isDone && isOwn(entry)) arrived.push({ block, wasSealed: !!entry.sealed });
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

function report(failures) {
  const how = !waiting(ownBlocks()).length ? "saved" : failures ? "offline" : "saving";
  page.report(how);
  hooks.changed(how);
}

// Sends what waits, oldest first, and tells whether the server heard it all.
async function sendAll() {
  const unheard = new Set();
  for (const block of waiting()) {
    const entry = load(block);
    // The server takes the last block to reach it as the one in hand, so that one keeps its turn.
    if (entry && !entry.finish && unheard.has(entry.owner)) continue;
    if (!(await send(block))) unheard.add(entry.owner);
  }
  for (const { block, wasSealed } of arrived.splice(0)) {
    if (wasSealed && !isCleared) location.reload();
    else page.finished(block);
  }
  return !unheard.size;
}

// Sends until nothing is left, however long that takes. One block that fails holds up no other.
async function flush() {
  if (!document.hidden) wake();
  if (isFlushing) return hooks.changed();
  isFlushing = true;
  for (let failures = 0; waiting().length; ) {
    report(failures);
    const isHeard = await sendAll();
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
    const isInHand = block === token || has("copy") || (isOwn(entry) && has("detour"));
    if (!entry || (isInHand && !isLeaving && !isCleared)) continue;
    if (isOwn(entry) && has("withdrawn")) store(block, null);
    else if (!entry.finish) {
      const isErased = isOwn(entry) && isLeaving;
      if (entry.draft && (isErased || Date.now() - entry.typedAt > DRAFT_MS)) store(block, null);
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
  const isUnsaved = (entry) => entry.refusal || isDue(entry) || Object.values(entry.answers).some(({ sent }) => !sent);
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

// One tap on a button asks twice in a row, and the first answer does for both.
const SIGNAL_HOLDS_MS = 100;
let heardAt = -Infinity;

async function hasSignal(patienceMs) {
  if (performance.now() - heardAt < SIGNAL_HOLDS_MS) return true;
  const isHeard = (await post(`${home}signal/`, "", { patienceMs }))?.status === 204;
  if (isHeard) heardAt = performance.now();
  return isHeard;
}

// Waits for a signal and until `isBusy` is false. If that takes long, it says so after `place`.
async function signal(place, isBusy = () => false) {
  const notice = $("#no-signal");
  const slow = setTimeout(() => {
    place?.after(notice);
    if (place) Object.assign(notice, { hidden: false, textContent: notice.dataset.waiting }).scrollIntoView({ block: "nearest" });
  }, 1500);
  while (isBusy()) await pause(200);
  while (!(await hasSignal())) await pause(2000);
  clearTimeout(slow);
}

const isOwnWaiting = () => waiting(ownBlocks()).length > 0;
let submitted = null;

async function submitPatiently(event) {
  const { target: sent, submitter } = event;
  if (event.defaultPrevented || !home) return;
  event.preventDefault();
  if (submitted === sent) return;
  submitted = sent;
  const isForRound = sent.action.endsWith("/blocks/");
  if (isForRound && !new FormData(sent, submitter).get("kind") && (await hooks.openSpare())) return;
  await signal(sent, () => (isForRound || "patient" in sent.dataset) && isOwnWaiting());
  if (submitted !== sent || isCleared) return;
  if ("leave" in sent.dataset) tidy(true);
  const { name, value } = submitter ?? {};
  if (name) sent.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  if (submitter?.hasAttribute("formaction")) sent.action = submitter.formAction;
  sent.submit();
  // If they stop the page from loading, they can try again.
  setTimeout(() => (submitted = null), TIMEOUT_MS);
}

// So do links, until a service worker is there to answer for them.
async function followPatiently(event) {
  const link = event.target.closest("a[href]:not([download])");
  if (event.defaultPrevented || !home || link?.origin !== location.origin) return;
  if (navigator.onLine || navigator.serviceWorker?.controller) return;
  event.preventDefault();
  await signal(link);
  location.assign(link.href);
}

// The pages that are kept for a lost signal (see offline.js) are only ever their holder's.

const PACK = `${PREFIX}${cookie}:${owner}`;

async function dropPacks() {
  const isKept = (name) => name === PACK && has("joined") && !isCleared;
  for (const name of (await self.caches?.keys().catch(() => [])) ?? []) {
    if (name.startsWith(`${PREFIX}${cookie}:`) && !isKept(name) && (!isCleared || name === PACK)) await caches.delete(name);
  }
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
    await signal(onward, () => waiting([...memory.keys()]).length);
    location.replace(onward.href);
  });
  page = { finished() {}, refuse() {}, report: () => (notice.hidden = !waiting().length) };
  page.report();
  $("h1").focus();
  dropPacks();
  resume();
}

async function resume() {
  tidy();
  await hooks.seal();
  tell();
  flush();
}

// A page that counts blocks and coins is out of date once a late block gets through.
const recount = () => has("draftLost") && location.reload();
// What the queue tells the page on screen. round.js puts its own in place of this.
let page = { finished: recount, refuse() {}, report() {} };
addEventListener("submit", submitPatiently);
addEventListener("click", followPatiently);
// Reloading the reply to a form would ask whether to send that form again.
if (has("posted")) history.replaceState(null, "", home);
addEventListener("online", () => wake());
addEventListener("beforeunload", (event) => waiting([...memory.keys()]).length && event.preventDefault());
// The back button must never bring an earlier person's page out of the browser's memory.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// Nor may their page stay open in another tab.
if (cookie && self.BroadcastChannel) {
  const tabs = new BroadcastChannel(cookie);
  tabs.onmessage = ({ data }) => data !== owner && clearScreen();
  if (!has("copy")) tabs.postMessage(owner);
}
// By then the page's other scripts have run.
document.addEventListener("DOMContentLoaded", () => {
  if (token && load(token)?.refusal) page.refuse();
  dropPacks();
  resume();
});
