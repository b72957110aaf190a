// The review screen by keyboard, with the next item already loaded.
// A card is replaced only once the server has answered, so a failed save loses nothing.

// A second press of the same key must not decide an item that nobody has read.
const SETTLING_MS = 400;
const TYPING_MS = 280;
const HINTS_AFTER_MS = 500;
const RENEW_MS = 3 * 60 * 1000;
const UNSAVED = "This was not saved. Your text is still here: check your connection, or sign in again in another tab, then try again.";

const screen = document.querySelector("#screen");
const find = (selector) => screen.querySelector(selector);
const card = () => screen.firstElementChild;
const inQueue = "inQueue" in card().dataset;

let ahead = Promise.resolve(null);
let shownAt = performance.now();
let wasActive = false;
let hintsTimer;
let pending = null;

function post(url, body, accept = "text/html") {
  // Signing in again changes the token, so it is read when it is needed.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  body.set("csrfmiddlewaretoken", token);
  return fetch(url, { method: "POST", body, headers: { Accept: accept }, redirect: "error" });
}

function parse(html) {
  const holder = document.createElement("template");
  holder.innerHTML = html;
  return holder.content.firstElementChild;
}

function loadAhead() {
  ahead = post(screen.dataset.ahead, new URLSearchParams({ item: card().dataset.item }))
    .then(async (response) => (response.ok ? parse(await response.text()) : null))
    .catch(() => null);
}

function show(next) {
  if (next !== card()) card().replaceWith(next);
  next.focus({ preventScroll: true });
  setTimeout(() => (next.dataset.ready = ""), SETTLING_MS);
}

function complain(message) {
  const alert = find(".toolbar [role=alert]");
  alert.hidden = false;
  alert.textContent = message;
}

async function goOn({ code, outcome, url }) {
  card().dataset.decided = "";
  if (!inQueue) return location.assign(url);
  const next = await ahead;
  if (!next) return location.reload();
  show(next);
  scrollTo(0, 0);
  shownAt = performance.now();
  document.querySelectorAll("main > .notice").forEach((notice) => notice.remove());
  document.title = document.title.replace(/^.*?(?= · )/, () => find("h1").textContent);
  const link = Object.assign(document.createElement("a"), { href: url, textContent: code });
  find(".last").replaceChildren(link, `: ${outcome}.`);
  document.querySelector("#announcer").textContent = `${code}: ${outcome}. Next: ${find(".wording").textContent}`;
  loadAhead();
}

async function submit(event) {
  if (event.target.getAttribute("id") !== "decide") return;
  event.preventDefault();
  if (!event.submitter?.checkVisibility() || !("ready" in card().dataset)) return;
  delete card().dataset.ready;
  const body = new FormData(event.target, event.submitter);
  body.set("seconds", Math.round((performance.now() - shownAt) / 1000));
  // With no card to follow, a new page is loaded, and the server puts the outcome on it.
  if (await ahead) body.set("has_next", 1);
  try {
    const response = await post(event.target.getAttribute("action"), body, "application/json");
    const answer = await response.json();
    if (answer.card) show(parse(answer.card));
    else await goOn(answer);
  } catch {
    complain(UNSAVED);
    card().dataset.ready = "";
  }
}

// Edits are never hidden, since Approve saves whatever the form holds.
async function closeEditor() {
  const editor = find(".editor[open]");
  if (!editor) return;
  if ("edited" in editor.dataset) {
    if (!confirm("Discard your changes to the wording?")) return;
    const present = JSON.parse(find("#present").textContent);
    for (const field of editor.querySelectorAll("[name]:not([type=hidden], option-rows *)")) {
      field[field.type === "checkbox" ? "checked" : "value"] = present[field.name] ?? "";
    }
    editor.querySelector("option-rows")?.discard();
    delete editor.dataset.edited;
    refreshHints();
  }
  editor.open = false;
  card().focus({ preventScroll: true });
}

function refreshHints() {
  clearTimeout(hintsTimer);
  const [hints, form] = [find(".hints"), find("#decide")];
  hintsTimer = setTimeout(async () => {
    const response = await post(hints.dataset.url, new FormData(form)).catch(() => null);
    if (response?.ok) hints.innerHTML = await response.text();
  }, HINTS_AFTER_MS);
}

function press(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    const wanted = target.id === "comment" && !find(".editor[open]") ? "[value=comment]" : "[data-save]";
    return find(wanted)?.click();
  }
  if (key === "Escape") return target.id === "comment" ? card().focus({ preventScroll: true }) : closeEditor();
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^[1-9]$/.test(key)) screen.querySelectorAll("[name=faults]")[key - 1]?.click();
  else if (/^\p{L}$/u.test(key) || (key === " " && pending)) pressLetter(key);
  else return;
  event.preventDefault();
}

// A decision waits a moment: letters in quick succession are a comment begun without pressing C.
function pressLetter(key) {
  const [letter, comment] = [key.toLowerCase(), find("#comment")];
  const button = /^[a-z]$/.test(letter) && find(`[data-key=${letter}]`);
  if (pending?.key === key) return;
  if (pending || !(button || "ec".includes(letter))) {
    clearTimeout(pending?.timer);
    comment?.focus();
    comment?.setRangeText((pending?.key ?? "") + key, comment.value.length, comment.value.length, "end");
    pending = null;
  } else if (letter === "c") comment?.focus();
  else if (letter === "e") openEditor();
  else if ("ready" in card().dataset) {
    const decide = () => {
      pending = null;
      button.click();
    };
    pending = { key, timer: setTimeout(decide, TYPING_MS) };
  }
}

function openEditor() {
  const text = find("[name=text]");
  if (!text) return;
  find(".editor").open = true;
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

function type({ target }) {
  const editor = target.closest(".editor");
  if (!editor) return;
  editor.dataset.edited = "";
  refreshHints();
}

function click(event) {
  if (!event.target.closest(".editor[open] > summary")) return;
  event.preventDefault();
  closeEditor();
}

function warnOfUnsaved(event) {
  const isUnsaved = find(".editor[data-edited]") || find("#comment")?.value.trim();
  if (isUnsaved && !("decided" in card().dataset)) event.preventDefault();
}

// Claims last while the editor is at work, and lapse once they walk away.
async function renewClaims() {
  if (!wasActive) return;
  wasActive = false;
  const held = [card(), await ahead].filter(Boolean).map((each) => ["item", each.dataset.item]);
  post(screen.dataset.claims, new URLSearchParams(held)).catch(() => null);
}

screen.addEventListener("submit", submit);
screen.addEventListener("input", type);
screen.addEventListener("click", click);
document.querySelector("main").addEventListener("keydown", press);
for (const name of ["keydown", "pointermove"]) addEventListener(name, () => (wasActive = true));
addEventListener("beforeunload", warnOfUnsaved);
show(card());
if (inQueue) {
  loadAhead();
  setInterval(renewClaims, RENEW_MS);
}
