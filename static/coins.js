// Keeps coins up to date on a page. Every figure is the server's, and the page works without this.

const RETRY_SECONDS = 20;

// An element with data-refresh is fetched again after that many seconds, and swapped in place,
// so that nobody loses their place and a lost signal leaves the last figures showing.
function refreshAfter(seconds, shown) {
  setTimeout(async () => {
    if (!shown.isConnected) return;
    const page = await fetchPage();
    if (!page) return refreshAfter(RETRY_SECONDS, shown);
    const fresh = page.getElementById(shown.id);
    if (!fresh) return; // they have gone on, in another tab
    if (fresh.textContent !== shown.textContent) shown.replaceChildren(...fresh.childNodes);
    if (fresh.dataset.refresh) refreshAfter(fresh.dataset.refresh, shown);
  }, 1000 * seconds);
}

// Returns nothing for an error page, or for whatever a hotspot replies in the site's place.
async function fetchPage() {
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout?.(1000 * RETRY_SECONDS) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    return reply.ok && page.querySelector("body.survey") ? page : null;
  } catch {
    return null;
  }
}

for (const shown of document.querySelectorAll("[data-refresh]")) refreshAfter(shown.dataset.refresh, shown);

// The ring around the count's coin fills with the questions that lie behind them.
const [ring, progress] = [".ring.fills", "[data-progress]"].map((each) => document.querySelector(each));
if (ring && progress) {
  const fill = () => ring.style.setProperty("--filled", `${(100 * Math.max(progress.value - 1, 0)) / progress.max}%`);
  new MutationObserver(fill).observe(progress, { attributes: true });
  fill();
}
