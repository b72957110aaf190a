// Keeps coins up to date on a page. Every figure is the server's, and the page works without this.

// An element with data-refresh is fetched again after that many seconds, and swapped in place,
// so that nobody loses their place and a lost signal leaves the last figures showing.
function refreshLater(shown) {
  setTimeout(async () => {
    let fresh;
    try {
      const reply = await fetch(location.href, { signal: AbortSignal.timeout?.(15000) });
      fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(shown.id);
    } catch {
      // No signal: try again after as long.
    }
    if (!shown.isConnected) return;
    if (!fresh) return refreshLater(shown);
    const hasChanged = fresh.textContent !== shown.textContent;
    if (hasChanged) shown.replaceChildren(...fresh.childNodes);
    if (fresh.dataset.refresh) refreshLater(shown);
  }, 1000 * Math.max(shown.dataset.refresh, 2));
}

document.querySelectorAll("[data-refresh]").forEach(refreshLater);

// The ring around the count's coin fills as the round goes on.
document.addEventListener("civiq:step", ({ detail: { place, total } }) =>
  document.querySelector(".ring.fills")?.style.setProperty("--filled", `${(100 * place) / total}%`),
);
