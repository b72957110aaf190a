// Draw an item's modelled shares when they are opened. `modelled.py` says how they are packed.
const about = document.getElementById("groups");
const groups = JSON.parse(about?.textContent ?? "[]");

function figuresOf(item) {
  const bytes = atob(item.modelled);
  const options = bytes.length / groups.length / 3;
  const figure = (group, option, part = 0) => bytes.charCodeAt(3 * (group * options + option) + part);
  return { options, figure };
}

// The places of the chosen group and of everyone, or else of all groups.
function placesOf(chosen) {
  return chosen ? [0, Number(chosen)] : [...groups.keys()];
}

// How many points of the total lie with other options than everyone's, in the farthest group.
function distance(item, chosen) {
  if (!item.modelled) return -1;
  const { options, figure } = figuresOf(item);
  let widest = 0;
  for (const group of placesOf(chosen)) {
    let apart = 0;
    for (let option = 0; option < options; option++) apart += Math.abs(figure(group, option) - figure(0, option));
    widest = Math.max(widest, apart / 2);
  }
  return widest;
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function drawModelled(details, item, chosen) {
  if (details.querySelector("table")) return;
  const { options, figure } = figuresOf(item);
  const places = placesOf(chosen);
  const key = "Hatched bars are modelled, not measured. The line is the interval, and the tick is everyone’s share.";
  const note = places.some((group) => groups[group].isAlike) ? " † No evidence was found that this group differs." : "";
  // One scale for all of the item's bars, which ends with its highest interval.
  const highs = places.flatMap((group) => Array.from({ length: options }, (_, option) => figure(group, option, 2)));
  const full = Math.max(...highs);
  add(details, "p", { className: "muted small", textContent: `${key} A full bar is ${full}%.${note}` });
  const width = (percent) => `${(100 * percent) / full}%`;
  const table = add(add(details, "div", { className: "scroll", tabIndex: 0 }), "table");
  table.style.setProperty("--options", options);
  const head = table.createTHead().insertRow();
  add(head, "th", { textContent: about.dataset.caption });
  details.parentElement.querySelectorAll("details:not(.modelled) tbody th").forEach((label, option) => {
    const mark = Number(item.key) === option + 1 ? "✓ " : "";
    add(head, "th", { textContent: mark + label.textContent, dir: "auto", scope: "col" });
  });
  let body, last;
  for (const group of places) {
    const { heading, name, isAlike } = groups[group];
    if (heading !== last) {
      body = table.createTBody();
      last = heading;
      if (heading) add(body.insertRow(), "th", { textContent: heading, colSpan: options + 1, scope: "rowgroup" });
    }
    const row = body.insertRow();
    add(row, "th", { textContent: name + (isAlike ? "\u00a0†" : ""), scope: "row", dir: "auto" });
    for (let option = 0; option < options; option++) {
      const [share, low, high] = [0, 1, 2].map((part) => figure(group, option, part));
      const bar = `--share:${width(share)};--low-end:${width(low)};--high-end:${width(high)};--everyone:${width(figure(0, option))}`;
      row.insertCell().innerHTML = `<b>${share}%</b> <span>(${low}–${high})</span><i class="hatched" style="${bar}"><i></i></i>`;
    }
  }
}
