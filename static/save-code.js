// Sends or copies the note with a respondent's code. It never goes to the survey's server.
"use strict";

for (const box of document.querySelectorAll("[data-note]")) {
  const [share, copy, status] = ["[data-share]", "[data-copy]", "[role=status]"].map((each) => box.querySelector(each));
  const { note, copied, failed } = box.dataset;

  // Without HTTPS, and in the browsers of some apps, only a selection can be copied.
  function copyBySelection() {
    const field = Object.assign(document.createElement("textarea"), { value: note, readOnly: true, className: "offscreen" });
    box.append(field);
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    copy.focus();
    return isCopied;
  }

  async function copyNote() {
    const isCopied = await navigator.clipboard?.writeText(note).then(() => true, () => false);
    status.textContent = isCopied || copyBySelection() ? copied : failed;
  }

  copy.addEventListener("click", copyNote);
  share.addEventListener("click", () => navigator.share({ text: note }).catch(({ name }) => name === "AbortError" || copyNote()));
  // One button is the obvious one: the phone's own way to keep a note, where it has one.
  [share.hidden, copy.hidden] = [!navigator.share, false];
  if (navigator.share) box.querySelector("[data-others]").prepend(Object.assign(copy, { className: "link" }));
}
