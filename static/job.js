// Keeps a running job's page up to date, and follows it to its result.

const POLL_MS = 1000;

const silence = Object.assign(document.createElement("p"), {
  className: "notice warning",
  role: "status",
  textContent: "The server is not answering, so this may be out of date. This page keeps trying.",
});

function show(fresh, shown) {
  // Each response masks the CSRF token anew, which is no change worth announcing.
  const token = shown.querySelector("[name=csrfmiddlewaretoken]")?.value;
  if (token) fresh.querySelector("[name=csrfmiddlewaretoken]")?.setAttribute("value", token);
  // A button that is replaced between press and release would lose its click.
  if (fresh.isEqualNode(shown) || shown.matches(":active")) return;
  const focused = shown.contains(document.activeElement) && document.activeElement.id;
  shown.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function poll() {
  const shown = document.querySelector("#job[data-active]");
  if (!shown) return;
  // A server that is restarting is asked again; the job outlives it.
  const response = await fetch(shown.dataset.from ?? location.href).catch(() => null);
  if (response?.redirected) return location.replace(response.url);
  const text = response?.ok && (await response.text().catch(() => null));
  if (text) {
    silence.remove();
    show(new DOMParser().parseFromString(text, "text/html").querySelector("#job"), shown);
  } else if (!silence.isConnected) {
    shown.before(silence);
  }
  setTimeout(poll, POLL_MS);
}

setTimeout(poll, POLL_MS);
