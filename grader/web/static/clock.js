// Shows a timed set's countdown. The server holds the clock, and closes the set by itself:
// this only asks it how long is left, and counts down in between.
"use strict";

(() => {
  const clock = document.querySelector("[data-clock]");
  if (!clock) return;

  const ASK_EVERY = 15_000;
  const ASK_SOON = 2000; // when time is up, or the site did not answer
  const forms = [...document.querySelectorAll("form.answer")];
  const show = (note, isShown) => (clock.querySelector(`[data-note='${note}']`).hidden = !isShown);
  // Date.now, since performance.now stands still while a phone sleeps.
  let ends = Date.now() + 1000 * clock.dataset.left;
  let askedAt = Date.now();
  let isOffline = false;

  async function ask() {
    askedAt = Date.now();
    try {
      const reply = await fetch(clock.dataset.clock, { signal: AbortSignal.timeout?.(ASK_EVERY) });
      isOffline = reply.status >= 500;
      if (!reply.ok) return;
      const { stage, seconds_left: left } = await reply.json();
      if (!["running", "closing"].includes(stage)) return location.replace(clock.dataset.after);
      ends = Date.now() + 1000 * left;
    } catch {
      isOffline = true;
    }
  }

  function tick() {
    const left = Math.max(0, Math.ceil((ends - Date.now()) / 1000));
    clock.querySelector("b").textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
    // drafts.js notes on each form how its latest save went.
    const states = forms.map((form) => form.dataset.keeping ?? "saved");
    const isSaved = states.every((state) => state === "saved");
    const isStuck = states.some((state) => !["saved", "saving"].includes(state));
    show("saved", isSaved);
    show("saving", !isSaved && !isStuck);
    show("unsaved", isStuck);
    show("offline", isOffline || states.includes("waiting"));
    show("minute", left > 0 && left < 60);
    show("over", !left);
    clock.classList.toggle("urgent", left < 60 || isStuck);
    forms.forEach((form) => (form.inert = !left));
    if (Math.abs(Date.now() - askedAt) > (isOffline || !left ? ASK_SOON : ASK_EVERY)) ask();
  }

  // Typing is saved by itself, but a chosen file reaches the server only with its form.
  for (const picker of document.querySelectorAll("form.answer [type='file']")) {
    picker.form.addEventListener("change", (event) => {
      if (event.target !== picker || !picker.files.length) return;
      picker.form.dataset.keeping = "file";
      picker.form.requestSubmit(picker.form.elements.check);
    });
  }

  addEventListener("online", ask);
  addEventListener("offline", ask);
  document.addEventListener("visibilitychange", ask);
  setInterval(tick, 250);
  tick();
})();
