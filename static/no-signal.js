// The page that stands in for any other with no signal. It runs after survey.js.
"use strict";

const survey = location.pathname.match(/^\/join\/[^/]+\//)[0];
$("main a").href = survey;

// A form that did not get through is for its owner to send again. Any other page comes by itself.
(async () => {
  if (location.search === "?unsent") return $("#unsent").toggleAttribute("hidden", false);
  do await pause(3000);
  while ((await post(`${survey}signal/`, ""))?.status !== 204);
  location.reload();
})();
