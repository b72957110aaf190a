// Turns the search box into a combobox, which lists what it finds while someone types.

const PAUSE_MS = 90;
const form = document.querySelector(".finder");
const box = form.elements.q;
const panel = form.querySelector(".finder-panel");
const announcer = form.querySelector("[aria-live]");
let cameFrom, timer, asking;
// The words that the panel answers, and whether Enter was pressed before they were answered.
let answered = null;
let opensOnAnswer = false;

const options = () => (panel.hidden ? [] : [...panel.querySelectorAll("[role=option]")]);
const chosen = () => options().find((option) => option.ariaSelected === "true");

function choose(option) {
  for (const each of options()) each.ariaSelected = String(each === option);
  if (option) box.setAttribute("aria-activedescendant", option.id);
  else box.removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

function place() {
  const { bottom, left } = box.getBoundingClientRect();
  panel.style.setProperty("--top", `${bottom + 6}px`);
  panel.style.setProperty("--left", `${left}px`);
}

function show(isOpen) {
  panel.hidden = !isOpen;
  if (isOpen) place();
  box.ariaExpanded = String(options().length > 0);
  choose(options()[0]);
}

function close() {
  clearTimeout(timer);
  asking?.abort();
  answered = null;
  opensOnAnswer = false;
  announcer.textContent = "";
  show(false);
}

function note(text) {
  panel.replaceChildren(Object.assign(document.createElement("p"), { className: "finder-note", textContent: text }));
}

async function ask() {
  const q = box.value.trim();
  if (!q) return close();
  clearTimeout(timer);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    const reply = await fetch(`${form.dataset.suggestions}?${new URLSearchParams({ q })}`, { signal, redirect: "manual" });
    if (reply.ok) panel.innerHTML = await reply.text();
    else if (reply.type === "opaqueredirect") note("You are signed out. Press Enter to sign in and search.");
    else note("The search failed. Press Enter to try again.");
  } catch {
    if (signal.aborted) return;
    note("The site cannot be reached. Check your connection.");
  }
  answered = q;
  show(true);
  const count = options().length - 1;
  announcer.textContent = count > 0 ? `${count} result${count === 1 ? "" : "s"}` : panel.textContent;
  if (opensOnAnswer) open();
}

function open() {
  opensOnAnswer = false;
  if (chosen()) chosen().click();
  else form.submit();
}

function leave() {
  box.blur();
  form.closest(":popover-open")?.hidePopover();
  // The page's own keys work only while the focus is in it.
  (cameFrom?.isConnected ? cameFrom : document.querySelector("main")).focus({ preventScroll: true });
}

function move(step) {
  const all = options();
  if (all.length) choose(all.at((all.indexOf(chosen()) + step) % all.length));
  else ask();
}

box.addEventListener("keydown", (event) => {
  // The page's own keys, such as those of review, must not hear what is typed here.
  event.stopPropagation();
  if (event.isComposing) return;
  const action = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: leave }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

form.addEventListener("submit", (event) => {
  if (!box.value.trim()) return;
  event.preventDefault();
  if (answered === box.value.trim()) return open();
  // A quick typist must get the best hit for all their words, not for the first few letters.
  opensOnAnswer = true;
  ask();
});

box.addEventListener("input", () => {
  opensOnAnswer = false;
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE_MS);
});
box.addEventListener("focus", (event) => {
  cameFrom = event.relatedTarget;
  ask();
});
box.addEventListener("blur", close);
// A click in the list must not take the focus, which would close the list before the click lands.
panel.addEventListener("mousedown", (event) => event.preventDefault());
for (const name of ["scroll", "resize"]) addEventListener(name, () => panel.hidden || place());

function onShortcut(event) {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])");
  const isChord = event.ctrlKey || event.metaKey;
  if (event.altKey || !(isChord ? key?.toLowerCase() === "k" && !event.shiftKey : key === "/" && !isTyping)) return;
  event.preventDefault();
  event.stopPropagation();
  // On a narrow screen the box is in the menu, which must open first.
  if (!box.offsetParent) form.closest("[popover]").showPopover();
  box.focus();
  box.select();
}

addEventListener("keydown", onShortcut, { capture: true });
Object.assign(box, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list", ariaKeyShortcuts: "/ Control+K Meta+K" });
box.setAttribute("aria-controls", "finder-list");
form.querySelector("kbd").hidden = false;
