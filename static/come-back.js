// Fills in the code from a saved link. It stands after "#", which no browser sends to a server.
"use strict";

function fillIn() {
  const code = location.hash.slice(1);
  if (!/^[\w-]{20,24}$/.test(code)) return;
  history.replaceState(null, "", location.pathname + location.search);
  document.querySelector("#code").value = code;
}

addEventListener("hashchange", fillIn);
fillIn();
