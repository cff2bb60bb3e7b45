// Keeps unsaved marks in this browser, so that they outlive a link, a reload or a failed save.
"use strict";

(() => {
  // The prefix is the one that site.js clears on sign-out.
  const keyOf = (card) => `${document.body.dataset.owner} mark ${card.dataset.answer}`;
  const SENT = "marks sent";
  const field = (card, name) => card.querySelector(`[name^="${name}-"]`);

  function keep(card) {
    const draft = {
      shown: field(card, "shown").value,
      percent: card.querySelector("[type=radio]:checked")?.value,
      comment: field(card, "comment").value,
    };
    localStorage.setItem(keyOf(card), JSON.stringify(draft));
  }

  function restore(card) {
    const draft = JSON.parse(localStorage.getItem(keyOf(card)));
    if (!draft) return;
    // The draft keeps the mark that it was made against, so the server can refuse it as stale.
    field(card, "shown").value = draft.shown;
    field(card, "comment").value = draft.comment;
    for (const radio of card.querySelectorAll("[type=radio]")) radio.checked = radio.value === draft.percent;
    for (const note of card.querySelectorAll("[data-restored], [data-discard]")) note.hidden = false;
  }

  const cards = [...document.querySelectorAll("[data-answer]")];
  // The server has filled these in again. Their drafts stay, in case this page is left unsaved.
  const refused = cards.filter((card) => "refused" in card.dataset).map(keyOf);
  if (document.querySelector("[data-received]")) {
    for (const key of JSON.parse(sessionStorage.getItem(SENT)) ?? []) {
      if (!refused.includes(key)) localStorage.removeItem(key);
    }
  }
  sessionStorage.removeItem(SENT);

  for (const card of cards) {
    if (!refused.includes(keyOf(card))) restore(card);
    card.addEventListener("input", () => keep(card));
  }
  document.querySelector("[data-marks]")?.addEventListener("submit", () => {
    sessionStorage.setItem(SENT, JSON.stringify(cards.map(keyOf)));
  });
})();
