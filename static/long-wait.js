// Count the seconds beside work that takes several in a large study. All of it works without this.
// A form with data-long leads to a page, and a form or link with data-download gives a file.

const QUIET_MS = 500;
const FILE_KEPT_MS = 60_000;

// Say `words` with a running clock. The result replaces both with its own words.
function begin(status, words) {
  const began = Date.now();
  const clock = Object.assign(document.createElement("span"), { ariaHidden: true });
  const ticking = setInterval(() => (clock.textContent = ` ${Math.round((Date.now() - began) / 1000)} s`), 1000);
  status.replaceChildren(words, clock);
  return (outcome) => {
    clearInterval(ticking);
    status.textContent = outcome;
  };
}

function save(file, disposition) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = disposition.match(/filename="(.+)"/)?.[1] ?? "";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), FILE_KEPT_MS);
}

// Save the answer to a request. The result is false if that is a page, such as a refusal.
async function download(status, ...request) {
  const end = begin(status, "Making the file…");
  try {
    const response = await fetch(...request);
    const disposition = response.headers.get("Content-Disposition");
    if (disposition) save(await response.blob(), disposition);
    end(disposition ? "The file is ready. Look for it among your downloads." : "");
    return Boolean(disposition);
  } catch {
    end("The server did not answer, so there is no file. Try again.");
    return true;
  }
}

function statusFor(control) {
  const status = Object.assign(document.createElement("p"), { className: "small", role: "status" });
  if (control.matches("form")) control.append(status);
  else control.parentElement.after(status);
  return status;
}

for (const form of document.querySelectorAll("form[data-long]")) {
  let status, timer, end;
  const stop = () => {
    clearTimeout(timer);
    end?.("");
  };
  form.addEventListener("submit", (event) => {
    stop();
    timer = setTimeout(() => {
      if (!event.defaultPrevented) end = begin((status ??= statusFor(form)), "Working. Keep this page open…");
    }, QUIET_MS);
  });
  // Back may show the page as it was left.
  addEventListener("pagehide", stop);
}

for (const control of document.querySelectorAll("[data-download]")) {
  const isForm = control.matches("form");
  let status, isBusy, isLeftToBrowser;
  control.addEventListener(isForm ? "submit" : "click", async (event) => {
    if (isLeftToBrowser) return;
    event.preventDefault();
    if (isBusy) return;
    const request = isForm ? [control.action, { method: "POST", body: new FormData(control, event.submitter) }] : [control.href];
    isBusy = true;
    isLeftToBrowser = !(await download((status ??= statusFor(control)), ...request));
    if (isLeftToBrowser && isForm) control.requestSubmit(event.submitter);
    else if (isLeftToBrowser) control.click();
    isBusy = isLeftToBrowser = false;
  });
}
