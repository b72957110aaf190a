// A round's questions. It runs after steps.js, which shows them one at a time, and after survey.js,
// whose queue keeps and sends the answers.
"use strict";

// How long Back is on offer after a tap on the last answer, before the round finishes by itself.
const CLOSING_MS = 4000;
const PASSES = ["skip", "unclear"];

// Lets no more boxes be ticked than a question asks for, and says how many are.
function limitTicks(list) {
  const [count, most] = [list.querySelector(".tick-count"), +list.dataset.most];
  const ticked = () => list.querySelectorAll(":checked").length;
  function recount() {
    const { count: some, full, over } = count.dataset;
    const words = ticked() > most ? over : ticked() === most ? full : some.replace("{count}", ticked());
    Object.assign(count, { textContent: words, hidden: false });
    list.classList.toggle("full", ticked() >= most);
  }
  list.addEventListener("click", (event) => event.target.checked && ticked() > most && event.preventDefault());
  list.addEventListener("change", recount);
  recount();
}

// Offers to turn off going on by a tap, and remembers that while the tab is open.
function offerSetting() {
  const box = $("[data-by-tap]");
  box.parentElement.hidden = false;
  try {
    box.checked = !sessionStorage.staysPut;
    box.onchange = () => (box.checked ? delete sessionStorage.staysPut : (sessionStorage.staysPut = 1));
  } catch {}
}

function stepThrough() {
  const steps = [...form.querySelectorAll(".step:not(.closing)")];
  const closing = $(".closing");
  const [back, next, trouble, state] = ["#back", "#next", "#trouble", "#state"].map($);
  const isPreview = "preview" in form.dataset;
  const facts = { url: form.action, owner, whose: form.elements.whose.value, isShared: !!$("#still-there") };
  const entry = () => ({ answers: {}, turn: 0, ...load(token), ...facts });
  const chosen = (name) => form.querySelector(`[name=${name}]:checked`)?.value ?? "";
  const choose = (name, value) => form.querySelectorAll(`[name=${name}]`).forEach((each) => (each.checked = each.value === value));
  // The fields of a question that takes more than one option, or words.
  const written = (place) => [...steps[place].querySelectorAll("[name^=w]")];
  const isText = (field) => field.type === "textarea";
  let turn = Math.max(...steps.map((step) => +step.dataset.turn));
  const spent = steps.map((_, place) => entry().answers[place + 1]?.m ?? 0);
  let [at, shownAt, isOver] = [-1, 0, false];

  function clock() {
    const now = performance.now();
    if (steps[at]) spent[at] += Math.round(now - shownAt);
    shownAt = now;
  }

  function keep() {
    clock();
    if (isPreview) return;
    const kept = entry();
    kept.turn = turn = Math.max(kept.turn, turn) + 1;
    const given = written(at).filter((field) => isText(field) || field.checked);
    const w = written(at).length ? ["", ...given.map((field) => field.value)] : undefined;
    kept.answers[at + 1] = { q: chosen(`q${at + 1}`), c: chosen(`c${at + 1}`), w, m: spent[at], t: kept.turn };
    if (given.some(isText)) kept.answers[at + 1].typedAt = Date.now();
    store(token, kept);
  }

  // The comprehension question waits for an answer to be about. Next is plain until it is needed.
  function dress() {
    const [answer, check] = [chosen(`q${at + 1}`), steps[at]?.querySelector(".aside")];
    if (check) check.hidden = !answer || PASSES.includes(answer);
    const isUnrated = check?.hidden === false && !chosen(`c${at + 1}`);
    next.classList.toggle("quiet", !!steps[at] && !written(at).length && (!answer || isUnrated));
  }

  function onShow(place, isByTap) {
    if (at >= 0) flush();
    clock();
    at = place;
    dress();
    const isTimed = isByTap && !steps[at];
    closing?.classList.toggle("timed", isTimed);
    if (isTimed) stepping.advance(CLOSING_MS);
  }

  function isComplete(step, radio) {
    if (written(at).length) return false;
    if (!step.querySelector(".aside") || radio.name[0] === "c" || PASSES.includes(radio.value)) return true;
    return !["", "cannot"].includes(chosen(`c${at + 1}`));
  }

  function onChange({ target }) {
    if (isText(target)) return;
    const [rating, check] = [`c${at + 1}`, steps[at].querySelector(".aside")];
    // A new answer takes back "I cannot answer it", and a pass takes back any rating.
    if (target.name[0] === "q" && (PASSES.includes(target.value) || chosen(rating) === "cannot")) choose(rating, "");
    keep();
    const wasHidden = check?.hidden;
    dress();
    if (!wasHidden || check.hidden) return;
    if (target.matches(":focus-visible")) return;
    // Scrolling puts it under the finger, where a double tap would answer it.
    stepping.settle();
    check.scrollIntoView({ block: "nearest", behavior: matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth" });
  }

  function stop() {
    isOver = true;
    stepping.halt();
    closing?.classList.remove("timed");
    for (const control of [back, ...form.querySelectorAll("fieldset, button")]) control.disabled = true;
  }

  function finish() {
    if (isPreview) return form.submit();
    stop();
    store(token, { ...entry(), finish: true });
    flush();
  }

  form.addEventListener("input", ({ target }) => isText(target) && keep());
  form.addEventListener("change", onChange);
  // Once the round is over, the one button left leads out of it, from any step.
  next.addEventListener("click", (event) => isOver && (event.preventDefault(), leave()));
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) clock();
    shownAt = performance.now();
    flush();
  });

  const kept = entry();
  const { answers, finish: wasFinished } = kept;
  // A restore may have taken away answers that the server once had.
  const lost = Object.keys(answers).filter((position) => answers[position].sent && !("saved" in steps[position - 1].dataset));
  for (const position of lost) answers[position].sent = false;
  if (lost.length) store(token, kept);
  for (const [position, { q, c, w }] of Object.entries(answers)) {
    choose(`q${position}`, q);
    for (const field of written(position - 1)) {
      if (isText(field)) field.value = w.join("");
      else field.checked = w.includes(field.value);
    }
    choose(`c${position}`, c);
    steps[position - 1].querySelector(".saved")?.remove();
  }
  const done = steps.map((step, place) => place + 1 in answers || "saved" in step.dataset);
  const first = Math.min(done.lastIndexOf(true) + 1, steps.length - (closing ? 0 : 1));
  const stepping = stepper(form, { first, isComplete, onShow, onFinish: finish });
  form.querySelectorAll(".ticks").forEach(limitTicks);
  closing?.style.setProperty("--wait", `${CLOSING_MS}ms`);
  if (closing) offerSetting();
  if (wasFinished) stop();

  const leave = () => location.replace(new URL("..", form.action));
  // Another tab may be the one that gets the block's end through, or hears that it is refused.
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key !== PREFIX + token || isCleared) return;
    const before = JSON.parse(oldValue);
    turn = Math.max(turn, before?.turn ?? 0);
    if (!newValue && before?.finish) leave();
    if (load(token)?.refusal) page.refuse();
    tell();
  });

  return {
    finished: (block) => block === token && leave(),
    report(how) {
      if (next.dataset.refused) return;
      state.textContent = state.dataset[how] ?? "";
      trouble.hidden = how !== "offline";
      const words = isOver ? trouble.dataset.waiting : trouble.dataset.offline;
      if (trouble.textContent !== words) trouble.textContent = words;
    },
    refuse() {
      stop();
      trouble.hidden = back.hidden = next.dataset.refused = true;
      state.textContent = "";
      scrollTo(0, 0);
      form.classList.remove("tapping");
      Object.assign(next, { textContent: next.dataset.leave, disabled: false });
    },
  };
}

page = stepThrough();
