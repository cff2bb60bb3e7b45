// Enhances an answer form: saves drafts, shows how each number is read, and auto-indents code.
// The server checks everything again, so the form works without this script.
"use strict";

(() => {
  const form = document.querySelector("form.answer");
  if (!form) return;

  function keepDrafts() {
    const key = `${document.body.dataset.owner} ${new URL(form.action).pathname}`;
    const fields = [...form.querySelectorAll("[name^='part-'], [name='code']")];
    const side = (field) => (["radio", "checkbox"].includes(field.type) ? "checked" : "value");
    const values = () => fields.map((field) => field[side(field)]);
    const served = JSON.stringify(values());
    const save = (sent) => localStorage.setItem(key, JSON.stringify({ served, sent, values: values() }));

    const draft = JSON.parse(localStorage.getItem(key));
    if ("refused" in form.dataset) {
      save(false);
    } else if (draft?.sent && draft.served !== served) {
      localStorage.removeItem(key); // The server stored the draft, and this page shows it.
    } else if (draft?.values.length === fields.length) {
      fields.forEach((field, place) => (field[side(field)] = draft.values[place]));
    }
    form.addEventListener("input", () => save(false));
    form.addEventListener("submit", () => save(true));
  }

  function echoNumber(field) {
    const note = document.getElementById(field.getAttribute("aria-describedby"));
    let timer;

    function show({ readable, text }) {
      note.textContent = text;
      note.classList.toggle("wrong", !readable);
      field.setAttribute("aria-invalid", !readable);
      field.setCustomValidity(readable ? "" : text);
    }

    async function ask() {
      const typed = field.value;
      if (!typed.trim()) return show({ readable: true, text: "" });
      const address = `${form.dataset.numeral}&form=${field.dataset.form}&text=${encodeURIComponent(typed.slice(0, 200))}`;
      const reply = await fetch(address).catch(() => null);
      const echo = reply?.ok ? await reply.json() : { readable: true, text: "" };
      if (field.value === typed) show(echo);
    }

    field.addEventListener("input", () => {
      field.setCustomValidity("");
      clearTimeout(timer);
      timer = setTimeout(ask, 350);
    });
    // Enter would send the form, and spend an attempt on half an answer.
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      const stops = [...form.querySelectorAll("input, select, textarea, button")];
      stops[stops.indexOf(field) + 1].focus();
    });
    ask();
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

  try {
    keepDrafts();
  } catch {
    // localStorage is unavailable. The other features work without drafts.
  }
  form.querySelectorAll(".numeric input").forEach(echoNumber);
  form.querySelectorAll("#code").forEach(keepIndentation);
  form.querySelectorAll("[type='file']").forEach(checkSize);
})();
