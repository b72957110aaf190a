// A form with data-download says that its file is being made, which takes seconds in a large study.
// Without this script the same form downloads the same file.

const KEPT_MS = 60_000;

function save(file, disposition) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = disposition.match(/filename="(.+)"/)?.[1] ?? "";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}

for (const form of document.querySelectorAll("form[data-download]")) {
  const status = Object.assign(document.createElement("p"), { className: "small", role: "status" });
  let state = "idle";

  form.addEventListener("submit", async (event) => {
    if (state === "plain") return (state = "idle");
    event.preventDefault();
    if (state === "busy") return;
    state = "busy";
    const began = Date.now();
    const clock = Object.assign(document.createElement("span"), { ariaHidden: true });
    const ticking = setInterval(() => (clock.textContent = ` ${Math.round((Date.now() - began) / 1000)} s`), 1000);
    form.append(status);
    status.replaceChildren("Making the file…", clock);
    try {
      const response = await fetch(form.action, { method: "POST", body: new FormData(form, event.submitter) });
      const disposition = response.headers.get("Content-Disposition");
      if (disposition) {
        save(await response.blob(), disposition);
        status.textContent = "The file is ready. Look for it among your downloads.";
      } else {
        // The answer is a page, such as a refusal or the sign-in, so let the browser go there.
        status.remove();
        state = "plain";
        form.requestSubmit(event.submitter);
      }
    } catch {
      status.textContent = "The server did not answer, so there is no file. Try again.";
    }
    clearInterval(ticking);
    state = "idle";
  });
}
