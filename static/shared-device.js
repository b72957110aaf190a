// On a device that people pass on: ask "Still there?", then forget whoever has walked away.
// It runs after survey.js, whose queue goes on sending what they answered.
"use strict";

const curtain = $("#still-there");
const [lifeMs, warningMs] = [curtain.dataset.life * 1000, curtain.dataset.warning * 1000];
// The time of the last touch is a cookie too, so that every tab knows it and it soon lapses.
const TOUCHED = `${cookie}_touched`;

const readCookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "";
const holder = () => readCookie(cookie).split(".")[0];
const secret = holder();
const lastTouch = () => readCookie(TOUCHED).split(":");

function writeCookie(name, value) {
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `${name}=${value}; max-age=${value ? lifeMs / 1000 : 0}; path=/join/; samesite=lax${secure}`;
}

// The server renews the cookie with each save, but typing saves nothing and a signal may be lost.
function touch() {
  writeCookie(cookie, readCookie(cookie));
  writeCookie(TOUCHED, `${Date.now()}:${owner}`);
}

function deleteCookies() {
  if (holder() !== secret) return;
  writeCookie(cookie, "");
  writeCookie(TOUCHED, "");
}

function forget() {
  deleteCookies();
  clearScreen();
  // The reply to a save may have been arriving just then, and have renewed the cookie.
  setTimeout(deleteCookies, 300);
}

function ask(isAsking) {
  if (curtain.hidden !== isAsking) return;
  curtain.hidden = !isAsking;
  for (const part of document.querySelectorAll("header, main, footer")) part.inert = isAsking;
  (isAsking ? curtain.querySelector("button") : $(".step:not([hidden])"))?.focus({ preventScroll: true });
}

// By the calendar's clock, since timers stand still while a tablet sleeps.
function watch() {
  if (isCleared) return;
  const idleMs = Date.now() - lastTouch()[0];
  if (idleMs >= lifeMs || holder() !== secret) forget();
  else ask(idleMs >= lifeMs - warningMs);
}

function onActivity({ type, target }) {
  watch();
  if (isCleared) return;
  if (curtain.hidden || (type === "click" && target.matches("#still-there button"))) touch();
  watch();
}

for (const type of ["pointerdown", "click", "keydown", "input", "wheel"]) {
  addEventListener(type, onActivity, { capture: true, passive: true });
}
document.addEventListener("visibilitychange", watch);
setInterval(watch, 1000);
$("[data-leave]")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  tidy(true);
  forget();
  do await pause(400);
  while (isOwnWaiting());
  $("main a").click();
});

// A page that was kept for a lost signal comes hidden, since its owner may have left meanwhile.
if (has("copy")) {
  const [touchedAt, toucher] = lastTouch();
  if (toucher !== owner) clearScreen();
  else if (!secret || Date.now() - touchedAt >= lifeMs) forget();
  // No kept page holds the code, which would outlive the cookie there.
  $("[data-own-code]")?.append(secret.match(/.{4}/g).join("-"));
  document.body.hidden = false;
}
if (!isCleared) touch();
