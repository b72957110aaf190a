// Shows a form's steps one at a time, and goes on by itself after a tap on an answer.
// Without this script the same form scrolls and submits.
"use strict";

// Long enough to see one's choice.
const SEEING_MS = 450;
// The second half of a double tap must not reach the next step.
const DOUBLE_TAP_MS = 400;

// A screen reader's activation can pose as a pointer, but as one with no size or no pressure.
function isHand({ width, height, pressure, pointerType }) {
  if (/Android/.test(navigator.userAgent)) return pointerType !== "mouse" || pressure > 0;
  return width >= 1 && height >= 1;
}

// The form holds `.step`s and a submit button `[data-next]`, and its page any `[data-back]` buttons.
// A tap on a radio goes on if `isComplete(step, radio)`. `mayLeave(step)` can hold a step back.
// An unticked `[data-by-tap]` checkbox turns that off.
// `onShow(place, isByTap)` follows each change of step. `onFinish` replaces the form's submission.
function stepper(form, { first = 0, isComplete = () => true, mayLeave = () => true, onShow, onFinish } = {}) {
  const steps = [...form.querySelectorAll(".step")];
  const next = form.querySelector("[data-next]");
  const backs = document.querySelectorAll("[data-back]");
  const progress = document.querySelector("progress[data-progress]");
  const byTap = document.querySelector("[data-by-tap]");
  const finishWords = next.textContent;
  let [at, isByHand, timer, settling] = [first, false, 0, 0];
  const halt = () => clearTimeout(timer);
  // Someone who taps an answer and then Next would pass the following question unread. So after a
  // tap has moved them on, Next stays away until they need it.
  const offerNext = (isOffered = true) => form.classList.toggle("tapping", !isOffered);

  function show(place, isByTap = false) {
    halt();
    at = place;
    steps.forEach((step, each) => (step.hidden = each !== at));
    for (const back of backs) back.hidden = at === 0;
    next.textContent = at === steps.length - 1 ? finishWords : next.dataset.next;
    offerNext(!isByTap || !steps[at].querySelector("[type=radio]") || !!steps[at].querySelector(":checked"));
    if (progress) Object.assign(progress, { value: at + 1, max: steps.length, hidden: false });
    onShow?.(at, isByTap);
  }

  // The stylesheet lets no tap reach a form that is settling.
  function settle() {
    clearTimeout(settling);
    form.classList.add("settling");
    settling = setTimeout(() => form.classList.remove("settling"), DOUBLE_TAP_MS);
  }

  function go(place, isByTap) {
    show(place, isByTap);
    settle();
    steps[at].focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function onward() {
    if (at === steps.length - 1) form.requestSubmit(next);
    else if (mayLeave(steps[at])) go(at + 1, true);
  }

  function advance(delay = SEEING_MS) {
    halt();
    timer = setTimeout(onward, delay);
  }

  form.addEventListener("pointerdown", (event) => (isByHand = isHand(event)));
  form.addEventListener("pointercancel", () => (isByHand = false));
  // Arrow keys click on each radio that they pass, so a key ends whatever a tap began.
  addEventListener("keydown", () => {
    isByHand = false;
    halt();
    offerNext();
  });
  form.addEventListener("click", ({ target }) => {
    if (target.type !== "radio") return;
    halt();
    if (isComplete(steps[at], target) && isByHand && byTap?.checked !== false) advance();
    else offerNext();
    isByHand = false;
  });
  byTap?.addEventListener("change", () => (halt(), offerNext()));
  for (const back of backs) back.addEventListener("click", () => go(Math.max(at - 1, 0)));
  form.addEventListener("submit", (event) => {
    if (event.submitter && event.submitter !== next) return;
    halt();
    if (form.classList.contains("settling") || !mayLeave(steps[at])) return event.preventDefault();
    const isLast = at === steps.length - 1;
    if (isLast && !onFinish) return;
    event.preventDefault();
    if (isLast) onFinish();
    else go(at + 1);
  });

  for (const step of steps) step.tabIndex = -1;
  form.classList.add("stepped");
  show(first);
  // The tap that opened this page may have been a double one too.
  settle();
  return { advance, settle, halt };
}

document.querySelectorAll("form[data-steps]").forEach((form) => stepper(form));
