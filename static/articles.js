// Ticks many articles at once, and makes each button say how many it will act on.

const form = document.querySelector("#decide");
const wholePage = document.querySelector("#tick-all");
const boxes = [...document.querySelectorAll("#decide [name=ticked]")];

function showChoice() {
  const ticked = boxes.filter((box) => box.checked).length;
  const chosen = form.scope.value === "all" ? form.querySelector("[data-count]").dataset.count : ticked;
  wholePage.checked = ticked === boxes.length;
  wholePage.indeterminate = ticked > 0 && !wholePage.checked;
  form.querySelector("#ticked-count").textContent = `${ticked} ticked`;
  for (const button of form.querySelectorAll("[data-verb]")) {
    button.textContent = `${button.dataset.verb} ${chosen || ""}`;
  }
}

if (wholePage) {
  let anchor = 0;
  wholePage.hidden = false;
  form.addEventListener("click", ({ target, shiftKey }) => {
    const place = boxes.indexOf(target);
    if (place < 0 && target !== wholePage) return;
    const between = boxes.slice(Math.min(anchor, place), Math.max(anchor, place) + 1);
    for (const box of place < 0 ? boxes : shiftKey ? between : []) box.checked = target.checked;
    anchor = Math.max(place, 0);
    // Whoever ticks a row means that row, even after choosing all that match.
    form.scope.value = "ticked";
  });
  form.addEventListener("change", showChoice);
  // Without a topic the page would come back with its ticks lost.
  form.addEventListener("submit", (event) => {
    if (event.submitter?.value !== "topic" || form.new_topic.value.trim()) return;
    event.preventDefault();
    form.new_topic.focus();
  });
  addEventListener("pageshow", showChoice);
}
