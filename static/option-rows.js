// Add, remove, move and paste an item's options. Each row carries its own mark, so none can slide.

const textOf = (row) => row.querySelector("textarea");
const markOf = (row) => row.querySelector(".mark input");

class OptionRows extends HTMLElement {
  #removed = null;

  connectedCallback() {
    if (this.list) return;
    this.list = this.querySelector("ol");
    this.querySelectorAll("[data-spare]").forEach((row) => textOf(row).value || row.remove());
    this.addEventListener("click", this.#click);
    this.addEventListener("keydown", this.#press);
    this.addEventListener("paste", this.#paste);
    this.addEventListener("change", this.#askForKey);
    this.#number();
  }

  get rows() {
    return [...this.list.children];
  }

  // Go back to the options as they are stored.
  discard() {
    this.list.replaceChildren(this.querySelector("[data-stored]").content.cloneNode(true));
    const neither = this.querySelector("[type=radio][value='']");
    if (neither) neither.checked = !this.list.querySelector("[checked]");
    this.#number();
    this.#say("");
  }

  #click({ target }) {
    const action = target.closest("[data-do]")?.dataset.do;
    const row = target.closest(".option-row");
    if (action === "add") this.#addAfter(this.rows.at(-1));
    else if (action === "remove") this.#remove(row);
    else if (action === "restore") this.#restore();
    else if (action) this.#move(row, action === "up");
  }

  #press(event) {
    const row = event.target.closest(".option-row");
    if (!row || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.altKey && ["ArrowUp", "ArrowDown"].includes(event.key)) this.#move(row, event.key === "ArrowUp");
    else if (event.key !== "Enter" || event.target.matches("button")) return;
    else if (event.target === markOf(row)) event.target.click();
    else if (row.nextElementSibling) textOf(row.nextElementSibling).focus();
    else if (textOf(row).value.trim()) this.#addAfter(row);
    event.preventDefault();
  }

  // Pasted lines fill empty rows and then new ones. They never overwrite another option.
  #paste(event) {
    const lines = event.clipboardData.getData("text").split(/[\r\n]+/).map((line) => line.trim()).filter(Boolean);
    if (lines.length < 2 || !event.target.matches("textarea")) return;
    event.preventDefault();
    let row = event.target.closest(".option-row");
    const [field, mark] = [textOf(row), markOf(row)];
    const isReplaced = !field.value.trim() || field.selectionEnd - field.selectionStart === field.value.length;
    const losesMark = isReplaced && mark?.checked;
    if (losesMark) mark.checked = false;
    if (isReplaced) field.value = lines[0];
    for (const line of lines.slice(isReplaced ? 1 : 0)) {
      const next = row.nextElementSibling;
      const isFree = next && !textOf(next).value.trim() && !markOf(next)?.checked;
      row = isFree ? next : row.insertAdjacentElement("afterend", this.#blank());
      textOf(row).value = line;
    }
    textOf(row).focus();
    const excess = this.rows.length > this.dataset.most ? ` At most ${this.dataset.most} can be saved: empty the rest.` : "";
    this.#changed(`Pasted ${lines.length} options.${losesMark ? " The mark is cleared: set it again." : ""}${excess}`);
  }

  #blank() {
    return this.querySelector("[data-blank]").content.firstElementChild.cloneNode(true);
  }

  #addAfter(last) {
    if (this.rows.length >= this.dataset.most) return this.#say(`It can have ${this.dataset.most} options at most.`);
    textOf(last.insertAdjacentElement("afterend", this.#blank())).focus();
    this.#changed("");
  }

  #remove(row) {
    if (this.rows.length <= this.dataset.least) return this.#say(`It needs at least ${this.dataset.least} options.`);
    const [place, label] = [this.rows.indexOf(row), textOf(row).value.trim()];
    const wasKey = row.querySelector("[type=radio]:checked");
    (row.nextElementSibling ?? row.previousElementSibling).querySelector("[data-do=remove]").focus();
    row.remove();
    this.#changed(`Removed ${label ? `“${label}”` : "an empty option"}.${wasKey ? " It was the key: mark another." : ""}`, label && { row, place });
  }

  #restore() {
    const { row, place } = this.#removed;
    // A key that was marked in the meantime stands.
    if (this.querySelector("[type=radio]:checked")) markOf(row).checked = false;
    this.list.insertBefore(row, this.rows[place] ?? null);
    textOf(row).focus();
    this.#changed("");
  }

  // The neighbour moves, so that the focus stays where it is.
  #move(row, isUp) {
    const neighbour = isUp ? row.previousElementSibling : row.nextElementSibling;
    if (!neighbour) return;
    row[isUp ? "after" : "before"](neighbour);
    this.#changed(`Moved to place ${this.rows.indexOf(row) + 1}.`);
  }

  #changed(message, removed) {
    this.#number();
    this.#say(message, removed);
    this.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #say(message, removed = null) {
    this.#removed = removed;
    this.querySelector("[role=status]").textContent = message;
    this.querySelector("[data-do=restore]").hidden = !removed;
  }

  #number() {
    this.rows.forEach((row, place, { length }) => {
      const renumbered = (text) => text.replace(/\d+/, place + 1);
      row.querySelector(".place")?.remove();
      for (const control of row.querySelectorAll("[aria-label]")) {
        control.ariaLabel = renumbered(control.ariaLabel);
        if (control.type === "radio") control.value = place + 1;
        else if (control.name) control.name = renumbered(control.name);
      }
      row.querySelector("[data-do=up]").ariaDisabled = place === 0;
      row.querySelector("[data-do=down]").ariaDisabled = place === length - 1;
    });
    this.#askForKey();
  }

  // The browser's own message, "select one of these options", does not say what for.
  #askForKey() {
    for (const mark of this.list.querySelectorAll("[type=radio][required]")) {
      mark.setCustomValidity(mark.validity.valueMissing ? "Mark the right answer as the key." : "");
    }
  }
}

customElements.define("option-rows", OptionRows);
