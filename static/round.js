// One question at a time. It runs after survey.js, whose queue keeps and sends the answers.
// Without this script the same form scrolls and submits.
"use strict";

// A double tap must not also pass the next question.
const SETTLING_MS = 350;

function stepThrough() {
  const steps = [...form.querySelectorAll(".step")];
  const [back, next, trouble, state] = ["#back", "#next", "#trouble", "#state"].map($);
  const isPreview = "preview" in form.dataset;
  const facts = { url: form.action, owner, whose: form.elements.whose.value, isShared: !!$("#still-there") };
  const entry = () => ({ answers: {}, turn: 0, ...load(token), ...facts });
  const chosen = (name) => form.elements[name]?.value ?? "";
  // The fields of a question that takes more than one option, or words.
  const written = (place) => [...steps[place].querySelectorAll("[name^=w]")];
  const isText = (field) => field.type === "textarea";
  let turn = Math.max(...steps.map((step) => +step.dataset.turn));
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
    kept.turn = turn = Math.max(kept.turn, turn) + 1;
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

  function stop() {
    isOver = true;
    for (const control of form.querySelectorAll("fieldset, button")) control.disabled = true;
  }

  function finish() {
    stop();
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

  const kept = entry();
  const { answers, finish: wasFinished } = kept;
  // A restore may have taken away answers that the server once had.
  const lost = Object.keys(answers).filter((position) => answers[position].sent && !("saved" in steps[position - 1].dataset));
  for (const position of lost) answers[position].sent = false;
  if (lost.length) store(token, kept);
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
      Object.assign(next, { textContent: next.dataset.leave, disabled: false });
    },
  };
}

page = stepThrough();
