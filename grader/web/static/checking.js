// The checking screen: Enter confirms a box and goes to the next, and the last Enter saves them all.
"use strict";

(() => {
  const fields = [...document.querySelectorAll(".boxes label input")];
  for (const field of fields) field.addEventListener("focus", () => field.select());

  const form = document.querySelector("[data-checking]");
  if (!form) return;
  const rowOf = (field) => field.closest("li");
  const isConfirmed = (field) => "confirmed" in rowOf(field).dataset;
  const confirm = (field) => (rowOf(field).dataset.confirmed = "");
  let saving = false;

  function go(field) {
    field?.focus({ preventScroll: true });
    if (field) rowOf(field).scrollIntoView({ block: "nearest" });
  }

  fields.forEach((field, place) => {
    field.addEventListener("input", () => confirm(field));
    field.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (step && !field.list) {
        event.preventDefault();
        go(fields[place + step]);
      }
      if (event.key !== "Enter") return;
      event.preventDefault();
      // A key that is held down, or a picture that has not come, would confirm a box unseen.
      const pictures = [...rowOf(field).querySelectorAll("img")];
      if (event.repeat || saving || !pictures.every((picture) => picture.naturalWidth)) return;
      confirm(field);
      if (fields[place + 1]) go(fields[place + 1]);
      else form.requestSubmit();
    });
  });

  form.addEventListener("submit", () => (saving = true));
  form.addEventListener("formdata", ({ formData }) => {
    for (const field of fields) if (!isConfirmed(field)) formData.delete(field.name);
  });
  addEventListener("pageshow", () => (saving = false));
  addEventListener("beforeunload", (event) => {
    if (!saving && fields.some(isConfirmed)) event.preventDefault();
  });
  go(fields[0]);
})();
