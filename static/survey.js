// One question at a time, with a queue of answers that outlives a reload or a lost signal.
// Without this script the same form scrolls and submits.
"use strict";

const PREFIX = "civiq:";
const TIMEOUT_MS = 15000;
const LONGEST_WAIT_MS = 15000;
// A double tap must not also pass the next question.
const SETTLING_MS = 350;
// As long as a shared device remembers anyone.
const DRAFT_MS = 20 * 60000;

const $ = (selector) => document.querySelector(selector);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const form = $("#block");
const token = form?.elements.block.value;

// The queue: by block, the answers by position, each marked once the server has it.
// It lives in memory where the browser refuses storage.

const memory = new Map();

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
const isBeingWritten = (entry) => Object.values(entry?.answers ?? {}).some(({ typedAt }) => Date.now() - typedAt < DRAFT_MS);
const isWaiting = (entry) => entry && (entry.finish || unsent(entry).length > 0);

async function post(url, body, more) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), TIMEOUT_MS);
  try {
    return await fetch(url, { method: "POST", body, signal: stop.signal, ...more });
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

// True once the server has had its say. Only its 204 means saved: a hotspot's page gives a 200.
async function send(block) {
  const entry = load(block);
  const sending = unsent(entry);
  const body = new URLSearchParams({ block, quietly: 1 });
  for (const [position, answer] of sending) {
    for (const part of "qcmt") body.set(part + position, answer[part] ?? "");
    for (const field of answer.w ?? []) body.append(`w${position}`, field);
  }
  if (entry.finish) body.set("finish", 1);
  const response = await post(entry.url, body, { keepalive: true });
  if (response?.headers.has("Civiq-Refused")) {
    store(block, null);
    if (block === token) page.refuse(await response.text());
    return true;
  }
  if (response?.status !== 204) return false;
  const now = entry.finish ? null : load(block);
  for (const [position, { t }] of now ? sending : []) {
    if (now.answers[position].t === t) now.answers[position].sent = true;
  }
  store(block, now);
  if (entry.finish && block === token) page.leave();
  return true;
}

let flushing = null;
let wake = () => {};

// Resolves when nothing is left to send, however long that takes.
function flush() {
  flushing ??= (async () => {
    await null;
    for (let failures = 0, block; (block = blocks().find((each) => isWaiting(load(each)))); ) {
      page.report(failures ? "offline" : "saving");
      if (await send(block)) failures = 0;
      else {
        page.report("offline");
        // At random, so that a hall full of phones does not come back in one burst.
        const wait = Math.min(500 * 2 ** failures++, LONGEST_WAIT_MS) * (0.5 + Math.random());
        await Promise.race([pause(wait), new Promise((resolve) => (wake = resolve))]);
      }
      if (!blocks().some((each) => isWaiting(load(each)))) page.report("saved");
    }
    // Answers that the server has are kept only to go back to them within their block.
    const others = $("[data-withdraw]") ? [] : blocks().filter((block) => block !== token);
    for (const block of others) if (!isBeingWritten(load(block))) store(block, null);
    flushing = null;
  })();
  return flushing;
}

// The block on screen

function stepThrough() {
  const steps = [...form.querySelectorAll(".step")];
  const [back, next, trouble, state] = ["#back", "#next", "#trouble", "#state"].map($);
  const isPreview = "preview" in form.dataset;
  const entry = () => load(token) ?? { url: form.action, answers: {}, turn: 0 };
  const chosen = (name) => form.elements[name]?.value ?? "";
  // The fields of a question that takes more than one option, or words.
  const written = (place) => [...steps[place].querySelectorAll("[name^=w]")];
  const isText = (field) => field.type === "textarea";
  const savedTurn = Math.max(...steps.map((step) => +step.dataset.turn));
  const spent = steps.map((_, place) => entry().answers[place + 1]?.m ?? 0);
  let [at, shownAt, settledAt, isOver] = [0, 0, 0, false];

  function clock() {
    const now = performance.now();
    spent[at] += Math.round(now - shownAt);
    shownAt = now;
  }

  function keep() {
    clock();
    if (isPreview) return;
    const kept = entry();
    kept.turn = Math.max(kept.turn, savedTurn) + 1;
    const given = written(at).filter((field) => isText(field) || field.checked);
    const w = written(at).length ? ["", ...given.map((field) => field.value)] : undefined;
    kept.answers[at + 1] = { q: chosen(`q${at + 1}`), c: chosen(`c${at + 1}`), w, m: spent[at], t: kept.turn };
    if (given.some(isText)) kept.answers[at + 1].typedAt = Date.now();
    store(token, kept);
  }

  function show(place) {
    at = place;
    shownAt = performance.now();
    steps.forEach((step, each) => (step.hidden = each !== at));
    back.hidden = at === 0;
    $(".intro").hidden = at > 0;
    next.textContent = at === steps.length - 1 ? next.dataset.finish : next.dataset.next;
    Object.assign($("progress"), { value: at + 1, hidden: false });
  }

  function go(place) {
    clock();
    show(place);
    settledAt = shownAt + SETTLING_MS;
    steps[at].focus({ preventScroll: true });
    scrollTo(0, 0);
    flush();
  }

  function finish() {
    isOver = true;
    for (const control of form.querySelectorAll("fieldset, button")) control.disabled = true;
    store(token, { ...entry(), finish: true });
    flush();
  }

  form.addEventListener("input", ({ target }) => isText(target) && keep());
  form.addEventListener("change", ({ target }) => {
    if (isText(target)) return;
    keep();
    // On a small screen the comprehension check lies below the options, and would go unseen.
    const check = steps[at].querySelector(".aside");
    if (target.value !== "skip" && !chosen(`c${at + 1}`)) check?.scrollIntoView({ block: "nearest" });
  });
  back.addEventListener("click", () => go(at - 1));
  form.addEventListener("submit", (event) => {
    const isLast = at === steps.length - 1;
    if (isPreview && isLast) return;
    event.preventDefault();
    if (isOver) return leave();
    if (performance.now() < settledAt) return;
    if (isLast) finish();
    else go(at + 1);
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) clock();
    shownAt = performance.now();
    flush();
  });

  const { answers, finish: wasFinished } = entry();
  for (const [position, { q, c, w }] of Object.entries(answers)) {
    if (q) form.elements[`q${position}`].value = q;
    for (const field of written(position - 1)) {
      if (isText(field)) field.value = w.join("");
      else field.checked = w.includes(field.value);
    }
    if (c) form.elements[`c${position}`].value = c;
    steps[position - 1].querySelector(".saved")?.remove();
  }
  const done = steps.map((step, place) => place + 1 in answers || "saved" in step.dataset);
  form.classList.add("stepped");
  show(Math.min(done.lastIndexOf(true) + 1, steps.length - 1));
  if (wasFinished) finish();

  const leave = () => location.replace(new URL("..", form.action));
  // Another tab may be the one that gets the block's end through.
  addEventListener("storage", ({ key, newValue }) => key === PREFIX + token && !newValue && leave());

  return {
    leave,
    report(how) {
      if (next.dataset.refused) return;
      state.textContent = state.dataset[how] ?? "";
      trouble.hidden = how !== "offline";
      const words = isOver ? trouble.dataset.waiting : trouble.dataset.offline;
      if (trouble.textContent !== words) trouble.textContent = words;
    },
    refuse(reason) {
      isOver = back.hidden = next.dataset.refused = true;
      state.textContent = "";
      Object.assign(trouble, { textContent: reason, hidden: false });
      Object.assign(next, { textContent: next.dataset.leave, disabled: false });
    },
  };
}

// Other forms wait for the queue and for a signal, where a browser would show an error page.

async function submitPatiently(event) {
  const sent = event.target;
  event.preventDefault();
  sent.querySelector("button").disabled = true;
  const notice = sent.querySelector("[role=status]");
  const slow = setTimeout(() => Object.assign(notice, { textContent: sent.dataset.patient, hidden: false }), 1500);
  await flush();
  while ((await post(new URL("../signal/", sent.action), ""))?.status !== 204) await pause(2000);
  clearTimeout(slow);
  if ("leave" in sent.dataset) forget();
  sent.submit();
}

const forget = () => blocks().forEach((block) => store(block, null));

const page = form ? stepThrough() : { report() {} };
document.querySelectorAll("[data-patient]").forEach((each) => each.addEventListener("submit", submitPatiently));
$("[data-withdraw]")?.addEventListener("submit", forget);
addEventListener("online", () => wake());
// The back button must never bring an earlier person's page out of the browser's memory.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
flush();
