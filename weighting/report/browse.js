// Search, sort and page through the items. Only one page of them is ever drawn.
const list = document.getElementById("list");
const controls = document.getElementById("controls");
const pagers = document.querySelectorAll(".pager");
const size = Number(list.dataset.size);
const items = [...list.children].map((element) => ({
  ...element.dataset,
  // The server escaped this markup. Inside <noscript> it has not been parsed yet.
  markup: element.localName === "noscript" ? element.textContent : element.innerHTML,
}));
const decoder = document.createElement("textarea");
let chosen = items;
let page = 0;

function wordsOf(item) {
  const [, text, id] = item.markup.match(/<h3[^>]*>([^<]*)<[^]*?<code>([^<]*)</);
  const words = `${text} ${id}`;
  // Parsing is slow, and only text with an entity needs it.
  if (!words.includes("&")) return words.toLowerCase();
  decoder.innerHTML = words;
  return decoder.value.toLowerCase();
}

function choose() {
  const { words, topic, order, group } = controls.elements;
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  chosen = items.filter(
    (item) =>
      (!topic?.value || item.topic === topic.value) &&
      wanted.every((word) => (item.words ??= wordsOf(item)).includes(word)),
  );
  if (order.value === "apart") for (const item of chosen) item.apart = distance(item, group?.value);
  if (order.value) chosen.sort((a, b) => (b[order.value] ?? -1) - (a[order.value] ?? -1));
  turnTo(0);
}

function turnTo(number) {
  page = number;
  const shown = chosen.slice(page * size, (page + 1) * size);
  list.innerHTML = shown.map((item) => item.markup).join("");
  const group = controls.elements.group?.value;
  shown.forEach((item, place) => {
    const details = list.children[place].querySelector("details.modelled");
    if (!details) return;
    details.hidden = false;
    details.addEventListener("toggle", () => drawModelled(details, item, group));
    if (group) details.open = true;
  });
  const [first, last, all] = [page * size + 1, page * size + shown.length, chosen.length];
  const range = all ? `${first.toLocaleString()} to ${last.toLocaleString()} of ${all.toLocaleString()}` : "No item matches";
  for (const pager of pagers) {
    const [back, onward] = pager.querySelectorAll("button");
    pager.querySelector("span").textContent = range;
    pager.hidden = false;
    back.hidden = onward.hidden = all <= size;
    back.disabled = page === 0;
    onward.disabled = last >= all;
  }
}

function follow(hash) {
  const number = Number(hash.match(/^#item-(\d+)$/)?.[1]);
  if (!items[number - 1]) return;
  controls.reset();
  chosen = items;
  turnTo(Math.floor((number - 1) / size));
  const article = document.getElementById(`item-${number}`);
  article.classList.add("found");
  article.scrollIntoView();
}

controls.hidden = false;
controls.addEventListener("input", choose);
controls.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target.hash) follow(target.hash);
  if (!target.dataset.turn) return;
  turnTo(page + Number(target.dataset.turn));
  controls.scrollIntoView();
});
turnTo(0);
follow(location.hash);
