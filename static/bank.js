// Ticks a whole page of the bank at once, or with Shift the rows since the last tick.

const all = document.querySelector("#tick-all");
const ticks = [...document.querySelectorAll("#rows [name=ticked]")];
let last = 0;

function showTicks() {
  const count = ticks.filter((tick) => tick.checked).length;
  document.querySelector("#ticked-rows").textContent = count ? `${count} ticked row${count === 1 ? "" : "s"}` : "Ticked rows";
  all.checked = count === ticks.length;
  all.indeterminate = count > 0 && !all.checked;
  // Whoever ticks a row means that row, even after choosing all that match.
  all.form.scope.value = "ticked";
}

if (all) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const tick of ticks) tick.checked = all.checked;
    showTicks();
  });
  for (const [place, tick] of ticks.entries()) {
    tick.addEventListener("click", (event) => {
      const run = event.shiftKey ? ticks.slice(Math.min(last, place), Math.max(last, place) + 1) : [];
      for (const other of run) other.checked = tick.checked;
      last = place;
      showTicks();
    });
  }
}
