// The review screen by keyboard, with the next item already loaded.
// A card is replaced only once the server has answered, so a failed save loses nothing.

// A second press of the same key must not decide an item that nobody has read.
const SETTLING_MS = 400;
const TYPING_MS = 280;
const PAUSE_MS = 700;
// Fewer different characters than this are more likely a slip of the hand than a word.
const WORD_CHARACTERS = 3;
const HINTS_AFTER_MS = 500;
const RENEW_MS = 3 * 60 * 1000;
const UNSAVED = "This was not saved. Your text is still here: check your connection, or sign in again in another tab, then try again.";
const NOT_UNDONE = "This was not undone. Check your connection, or sign in again in another tab, then try again.";
const NO_SHORTCUT = "That key does nothing here. To write a comment, press C first.";

const screen = document.querySelector("#screen");
const find = (selector) => screen.querySelector(selector);
const card = () => screen.firstElementChild;
const inQueue = "inQueue" in card().dataset && "ahead" in screen.dataset;
const sitting = document.querySelector(".sitting");

let ahead = Promise.resolve(null);
let shownAt = performance.now();
let wasActive = false;
let hintsTimer;
let pending = null;
let stray = { text: "", at: -Infinity };
let opened = null;
let saving = null;
let isUndoing = false;
// The cards that an undoing pushed off the screen. They come back with whatever was typed in them.
const setAside = [];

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
  if (setAside.length) return (ahead = Promise.resolve(setAside.pop()));
  const asked = card();
  ahead = post(screen.dataset.ahead, new URLSearchParams({ item: asked.dataset.item }))
    .then((response) => response.json())
    .then((answer) => {
      if (asked === card()) showPlace(answer);
      return parse(answer.card);
    })
    .catch(() => null);
}

function showPlace({ position, total, has_more: hasMore }) {
  const place = sitting.querySelector(".position");
  const [first, second] = place.querySelectorAll("strong > span");
  place.dataset.position = position;
  first.textContent = position.toLocaleString("en");
  if (total) second.textContent = total.toLocaleString("en") + (hasMore ? "+" : "");
}

function show(next) {
  if (next !== card()) card().replaceWith(next);
  next.focus({ preventScroll: true });
  setTimeout(() => (next.dataset.ready = ""), SETTLING_MS);
}

function complain(message, where = find(".toolbar")) {
  const alert = where.querySelector("[role=alert]");
  alert.hidden = false;
  alert.textContent = message;
}

// The place is moved at once, and the server corrects it when it sends the card after this one.
function turnTo(next, { latest, said }, step) {
  show(next);
  scrollTo(0, 0);
  shownAt = performance.now();
  document.querySelectorAll("main > .notice").forEach((notice) => notice.remove());
  document.title = document.title.replace(/^.*?(?= · )/, () => find("h1").textContent);
  sitting.querySelector(".latest").innerHTML = latest;
  sitting.querySelector("[role=alert]").hidden = true;
  showPlace({ position: Math.max(Number(sitting.querySelector(".position").dataset.position) + step, 1) });
  hint(said ?? "");
  const news = said ?? sitting.querySelector(".said")?.textContent ?? "";
  document.querySelector("#announcer").textContent = `${news} Now: ${find(".wording").textContent}`;
  loadAhead();
}

function hint(text) {
  const line = find(".last");
  if (line) line.textContent = text;
}

async function goOn(answer) {
  card().dataset.decided = "";
  const next = inQueue && (await ahead);
  if (next) turnTo(next, answer, 1);
  else location.assign(answer.url);
}

function submit(event) {
  if (event.target.getAttribute("id") !== "decide") return;
  event.preventDefault();
  if (isUndoing || !event.submitter?.checkVisibility() || !("ready" in card().dataset)) return;
  delete card().dataset.ready;
  const body = new FormData(event.target, event.submitter);
  body.set("seconds", Math.round((performance.now() - shownAt) / 1000));
  saving = save(event.target.getAttribute("action"), body).finally(() => (saving = null));
}

async function save(url, body) {
  try {
    await ahead;
    const answer = await (await post(url, body, "application/json")).json();
    if (answer.card) show(parse(answer.card));
    else await goOn(answer);
    return !answer.card;
  } catch {
    complain(UNSAVED);
    card().dataset.ready = "";
    return false;
  }
}

// An undo that is asked for during a save means that decision, and never the one before it.
async function undo() {
  if (isUndoing) return;
  isUndoing = true;
  try {
    const wasSaved = await saving;
    const form = sitting.querySelector("#undo");
    if (wasSaved === false || !form || "decided" in card().dataset) return;
    const answer = await (await post(form.action, new FormData(form), "application/json")).json();
    if (answer.refusal) return complain(answer.refusal, sitting);
    const [back, present] = [parse(answer.card), card()];
    delete present.dataset.ready;
    if (present.dataset.item !== back.dataset.item) setAside.push(present);
    turnTo(back, answer, -1);
    // The second half of a double click must not undo the decision before this one too.
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
  } catch {
    complain(NOT_UNDONE, sitting);
  } finally {
    isUndoing = false;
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
  // The key that opened a field is no text for it, whether it is held down or pressed twice.
  if (opened?.key === key && (event.repeat || event.timeStamp - opened.at < TYPING_MS)) return event.preventDefault();
  if (opened && continuesWord(event)) return takeBackOpening(event);
  opened = null;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const isMidWord = pending || event.timeStamp - stray.at < PAUSE_MS;
  if (isMidWord && key.length === 1) {
    if (pending?.key !== key) collect(pending?.key ?? stray.text, event);
  } else if (/^[1-9]$/.test(key)) screen.querySelectorAll("[name=faults]")[key - 1]?.click();
  else if (/^\p{L}$/u.test(key)) pressLetter(event);
  else return;
  event.preventDefault();
}

// Letters in quick succession decide nothing. Once they make a word, they begin the comment.
function collect(before, event) {
  clearTimeout(pending?.timer);
  pending = null;
  const text = before + event.key;
  const isWord = new Set(text).size >= WORD_CHARACTERS && find("#comment");
  stray = { text, at: isWord ? -Infinity : event.timeStamp };
  hint(isWord ? "" : NO_SHORTCUT);
  if (isWord) addToComment(text);
}

function addToComment(text) {
  const comment = find("#comment");
  comment.value += (/\S$/.test(comment.value) ? " " : "") + text;
  comment.focus();
  comment.setSelectionRange(comment.value.length, comment.value.length);
}

// A small letter straight after C or E shows that it began a word, such as "confusing" or "every".
function continuesWord({ key, target, timeStamp, ctrlKey, metaKey, altKey }) {
  // A comment may well begin in lower case soon after C, but nobody adds a letter to a full stop.
  const followsSentence = target.name === "text" && /[.?!]$/.test(target.value);
  const isSoon = timeStamp - opened.at < (followsSentence ? PAUSE_MS : TYPING_MS);
  return isSoon && target === opened.field && /^\p{Ll}$/u.test(key) && !(ctrlKey || metaKey || altKey);
}

function takeBackOpening(event) {
  event.preventDefault();
  if (!find(".editor[data-edited]")) closeEditor();
  addToComment(opened.key + event.key);
  opened = null;
}

function pressLetter(event) {
  const [key, letter] = [event.key, event.key.toLowerCase()];
  if (letter === "c" || letter === "e") {
    const field = find(letter === "c" ? "#comment" : "[name=text]");
    if (!field) return collect("", event);
    opened = { key, field, at: event.timeStamp };
    hint("");
    return letter === "c" ? field.focus() : openEditor(field);
  }
  const act = actionOf(letter);
  if (!act) return collect("", event);
  // It waits a moment, in case the letter turns out to be the start of a word.
  const timer = setTimeout(() => {
    pending = null;
    act();
  }, TYPING_MS);
  pending = { key, timer };
}

function actionOf(letter) {
  if (letter === "u" && inQueue && (saving || sitting.querySelector("#undo"))) return undo;
  const selector = letter === "u" ? "[data-undo] button, [data-key=u]" : `[data-key="${letter}"]`;
  const button = document.querySelector("main").querySelector(selector);
  if (!button) return null;
  const isUnread = screen.contains(button) && !("ready" in card().dataset);
  return () => isUnread || button.click();
}

function openEditor(text) {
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
  if (!event.target.closest(".editor[open] > summary, [data-cancel]")) return;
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
  sitting.addEventListener("submit", (event) => {
    event.preventDefault();
    undo();
  });
  loadAhead();
  setInterval(renewClaims, RENEW_MS);
}
