// Keeps a pack of pages, so that the survey goes on with no signal. worker.js serves them.
// It runs after survey.js. A pack holds one person's pages, and never an answer:
//   now     the round in hand, if any      spares   rounds not yet opened, in order
//   pages   other pages, by their address  done     rounds finished since the pack was made
//   unused  spares thrown away unopened, which the server is yet to take back
//   coins   the count of coins, which goes into whichever round is shown
"use strict";

// With a weak signal, a person waits this long for the server before the pack takes over.
const PATIENCE_MS = 4000;
const COMMON = "civiq-common";
const NO_SIGNAL = "/join/no-signal";
const language = document.documentElement.lang;

const isServed = () => !!navigator.serviceWorker.controller && !memory.size;
const showFromPack = () => location.replace(`${home}?offline`);

// Stores the styles and scripts that some pages need.
async function keepParts(cache, pages) {
  const parts = pages.flatMap((html) => [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("link[href], script[src]")]);
  const addresses = new Set(parts.map((part) => part.getAttribute("href") ?? part.getAttribute("src")));
  await Promise.all([...addresses].map(async (address) => (await cache.match(address)) ?? cache.add(address)));
}

async function keepNoSignalPage() {
  const cache = await caches.open(COMMON);
  const made = `${language} ${$("script[src*='/survey.']").src}`;
  if ((await (await cache.match(`${NO_SIGNAL}?made`))?.text()) === made) return;
  const reply = await fetch(`${home}no-signal/?language=${language}`, { credentials: "omit" });
  if (!reply.headers.has("Civiq-Page")) return;
  await keepParts(cache, [await reply.clone().text()]);
  await cache.put(NO_SIGNAL, reply);
  await cache.put(`${NO_SIGNAL}?made`, new Response(made));
}

// Shows the coins of rounds that the server's figures on this page leave out.
function showUnsent(rounds) {
  for (const part of document.querySelectorAll("[data-unsent-rounds]")) part.hidden = !rounds;
  for (const coins of document.querySelectorAll("[data-count]")) {
    coins.textContent = Math.min(rounds * coins.dataset.each, coins.dataset.most ?? Infinity);
  }
}

function keepPack() {
  // Opened once: if the cache is deleted because its owner left, nothing here brings it back.
  const opened = caches.open(PACK);
  const address = `${home}pack/`;
  const read = async () => (await (await opened).match(address))?.json();

  // Stores what `change` makes of the pack, one tab at a time. A phone may have no room for it.
  function update(change) {
    const run = async () => {
      const pack = change(await read());
      if (pack) await (await opened).put(address, new Response(JSON.stringify(pack)));
      return pack;
    };
    return (navigator.locks?.request(PACK, run) ?? run()).catch(() => null);
  }

  const without = (rounds, block) => rounds.filter((round) => round.token !== block);

  hooks.finishing = (block) =>
    update((pack) => {
      if (!pack || pack.done.includes(block)) return pack;
      const now = pack.now?.token === block ? null : pack.now;
      return { ...pack, now, spares: without(pack.spares, block), done: [...pack.done, block] };
    });

  hooks.openSpare = async () => {
    const isOnline = !has("copy") && !isOwnWaiting() && (await hasSignal(PATIENCE_MS));
    if (isOnline || !isServed()) return false;
    const pack = await update((pack) => (!pack || pack.now ? pack : { ...pack, now: pack.spares[0], spares: pack.spares.slice(1) }));
    if (pack?.now) showFromPack();
    return !!pack?.now;
  };

  let isMovingOn = false;
  async function moveOn() {
    if (!load(token)?.finish || held.has(token) || !isServed() || isCleared || isMovingOn) return;
    isMovingOn = true;
    if (await hooks.finishing(token)) showFromPack();
    else isMovingOn = false;
  }

  async function count() {
    const unsent = ownBlocks().filter((block) => load(block).finish && !held.has(block));
    const pack = has("copy") && (await read());
    // A kept page was made before any of the rounds that were finished since, sent or not.
    showUnsent(pack ? pack.done.length : unsent.length);
    for (const part of document.querySelectorAll("[data-needs-spare]")) {
      part.hidden = !!pack?.spares?.length !== (part.dataset.needsSpare === "some");
    }
  }

  hooks.changed = (how) => {
    count();
    if (load(token)?.finish) setTimeout(moveOn, how === "offline" ? 0 : PATIENCE_MS);
  };

  // The server has just said which round is in hand, which may be one that the pack has as a spare.
  function follow(pack) {
    if (!pack || location.pathname !== home || pack.done.includes(token)) return pack;
    const same = [pack.now, ...pack.spares].find((round) => token && round?.token === token);
    // But it cannot know of a round whose answers are still here.
    const now = pack.now && load(pack.now.token) ? pack.now : pack.language === language ? same : null;
    return { ...pack, now, spares: without(pack.spares, token) };
  }

  // True once there is no need to ask again.
  async function refill() {
    while (waiting(ownBlocks()).some((block) => block !== token || load(block).finish)) await pause(500);
    const before = await read();
    const returned = before?.unused ?? [];
    const body = new URLSearchParams([["owner", owner], ["now", token ?? before?.now?.token ?? ""], ...returned.map((block) => ["unused", block])]);
    // The server leaves out the page of any round whose mark shows that it is here already.
    const kept = new Map([before?.now, ...(before?.spares ?? [])].filter((round) => round?.mark).map(({ mark, html }) => [mark, html]));
    for (const mark of kept.keys()) body.append("kept", mark);
    const reply = await post(address, body);
    if (reply?.says("Refused")) await (await opened).delete(address);
    if (!reply?.says("Pack")) return reply?.says("Refused");
    const fresh = { ...JSON.parse(reply.text), policy: reply.headers.get("Content-Security-Policy") };
    const rounds = [fresh.now, ...fresh.spares].filter(Boolean);
    for (const round of rounds) round.html ??= kept.get(round.mark);
    await keepParts(await opened, [fresh.coins, ...rounds.map(({ html }) => html), ...Object.values(fresh.pages)]);
    const pack = await update((old) => {
      // The reply is out of date if it was made without some round that this phone has begun.
      const isUnknown = (block) => load(block).finish || block !== fresh.now?.token;
      if (waiting(ownBlocks()).some(isUnknown) || old?.done.length !== before?.done.length) return null;
      const isUnused = (block) => !load(block) && block !== token && !rounds.some((round) => round.token === block);
      const unused = (old?.spares ?? []).map((round) => round.token).filter(isUnused);
      return { ...fresh, language, spares: fresh.spares.filter((round) => !load(round.token)), done: [], unused };
    });
    return pack && !pack.unused.length;
  }

  async function keepFilled() {
    const pack = await update(follow);
    // The next round's page will ask in any case, and each asking costs the server several pages.
    const isRecent = pack?.language === language && pack.done.length <= 1 && pack.spares.length;
    const isSkipped = isRecent && $("form[action$='/blocks/']");
    for (let failures = 0; !isSkipped && !isCleared && !(await refill().catch(() => false)); failures++) {
      await pause(Math.min(250 * 2 ** failures, 4 * LONGEST_WAIT_MS) * (0.5 + Math.random()));
    }
    await navigator.serviceWorker.ready;
    document.documentElement.dataset.packed = "";
  }

  count();
  if (has("copy")) history.replaceState(null, "", location.pathname);
  else keepFilled();
  // A kept page that is not a round gives way to the real one as soon as that can be had.
  if (has("copy") && !form) {
    pause(PATIENCE_MS / 2)
      .then(() => signal(null, isOwnWaiting))
      .then(() => isCleared || submitted || location.reload());
  }
}

if (navigator.serviceWorker && self.caches) {
  if (!has("copy")) {
    navigator.serviceWorker.register("/join/worker.js", { updateViaCache: "all" }).catch(() => {});
    keepNoSignalPage().catch(() => {});
  }
  if (has("joined") && !isCleared) keepPack();
} else {
  const trouble = $("#trouble");
  if (trouble) trouble.dataset.offline += ` ${$("#no-signal").dataset.stay}`;
}
