// Enhances an answer form: shows how each number is read, and auto-indents code.
// The server checks everything again, so the form works without this script.
"use strict";

document.querySelectorAll("form.answer").forEach((form) => {
  function echoNumber(field) {
    const note = document.getElementById(field.getAttribute("aria-describedby"));
    let timer;

    // Only a hint: the server judges the form when it is sent, and an unreadable one spends nothing.
    function show({ readable, text }) {
      note.textContent = text;
      note.classList.toggle("wrong", !readable);
      field.setAttribute("aria-invalid", !readable);
    }

    async function ask() {
      const typed = field.value;
      if (!typed.trim()) return show({ readable: true, text: "" });
      // One character past the server's limit is enough for it to refuse a long text.
      const address = `${form.dataset.numeral}&${new URLSearchParams({ form: field.dataset.form, text: typed.trim().slice(0, 501) })}`;
      const reply = await fetch(address).catch(() => null);
      const echo = reply?.ok ? await reply.json() : { readable: true, text: "" };
      if (field.value === typed) show(echo);
    }

    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(ask, 350);
    });
    ask();
  }

  // Enter sends nothing, so it may as well go on to the next part.
  function goOnAtEnter(event) {
    if (event.key !== "Enter" || !event.target.matches(".field input:not([type='file'])")) return;
    event.preventDefault();
    const next = event.target.closest(".field").nextElementSibling;
    next.querySelector("input, select, textarea, button")?.focus();
  }

  // Tab is not captured, because keyboard users need it to leave the editor.
  function keepIndentation(editor) {
    editor.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertLineBreak") return;
      const line = editor.value.slice(0, editor.selectionStart).split("\n").pop();
      const indent = line.match(/^[ \t]*/)[0];
      const deeper = line.trimEnd().endsWith(":") ? (indent.includes("\t") ? "\t" : "    ") : "";
      // Unlike setRangeText, this can be undone.
      if (document.execCommand("insertText", false, `\n${indent}${deeper}`)) event.preventDefault();
    });
  }

  function checkSize(picker) {
    picker.addEventListener("change", () => {
      const size = [...picker.files].reduce((sum, file) => sum + file.size, 0);
      picker.setCustomValidity(size > picker.dataset.limit ? picker.dataset.tooLarge : "");
      picker.reportValidity();
    });
  }

  form.addEventListener("keydown", goOnAtEnter);
  form.querySelectorAll(".numeric input").forEach(echoNumber);
  form.querySelectorAll("#code").forEach(keepIndentation);
  form.querySelectorAll("[type='file']").forEach(checkSize);
});
