// Answers for the survey's pages when the server cannot be reached, from what offline.js has kept.
// It stores nothing itself, and answers never pass through it.
"use strict";

const PATIENCE_MS = 4000;
const NO_SIGNAL = "/join/no-signal";
// Any other form may hand the phone to somebody else, and so may a ticket.
const KEEPS_HOLDER = /\/(blocks|save|keep|about-you)\/$/;

const homeOf = (url) => url.pathname.match(/^\/join\/[^/]+\//)?.[0];

async function dropPacks() {
  for (const name of await caches.keys()) if (name.startsWith("civiq:")) await caches.delete(name);
}

async function kept(url) {
  const home = homeOf(url);
  const pack = await (await caches.match(`${home}pack/`))?.json();
  const round = url.pathname === home && pack?.now?.html.replace("<!--coins-->", () => pack.coins ?? "");
  const html = round || pack?.pages[url.pathname];
  const headers = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": pack?.policy, "Cache-Control": "no-store" };
  return html && new Response(html, { headers });
}

async function noSignal() {
  return (await caches.match(NO_SIGNAL)) ?? Response.error();
}

async function navigate(request, url) {
  const isForm = request.method === "POST";
  const mayChangeHolder = isForm ? !KEEPS_HOLDER.test(url.pathname) : url.searchParams.has("ticket");
  if (url.searchParams.has("unsent")) return noSignal();
  const copy = !isForm && !mayChangeHolder && (await kept(url).catch(() => null));
  if (copy && url.searchParams.has("offline")) return copy;
  const asked = fetch(request).catch(() => null);
  const late = new Promise((resolve) => copy && setTimeout(resolve, PATIENCE_MS));
  const reply = await Promise.race([asked, late]);
  if (reply && mayChangeHolder) await dropPacks().catch(() => {});
  if (reply && !(copy && reply.status >= 500)) return reply;
  // After a redirect, a reload cannot ask to send the form again.
  return isForm ? Response.redirect(`${homeOf(url)}?unsent`, 303) : copy || noSignal();
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const url = new URL(request.url);
  if (request.mode === "navigate" && homeOf(url)) event.respondWith(navigate(request, url));
  // A static file's name changes with its content, so a kept one is never out of date.
  else if (request.destination && url.pathname.startsWith("/static/")) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((part) => part ?? fetch(request), () => fetch(request)));
  }
});
