// Keeps the staff's view of a timed set fresh, without touching a form that is being filled in.
"use strict";

(() => {
  const EVERY = 3000;

  async function refresh() {
    const reply = await fetch(location.href).catch(() => null);
    const text = reply?.ok && (await reply.text().catch(() => null));
    document.querySelector("[data-stale]").hidden = Boolean(text);
    if (!text) return;
    const fresh = new DOMParser().parseFromString(text, "text/html");
    for (const old of document.querySelectorAll("[data-live]")) {
      const now = fresh.getElementById(old.id);
      if (now && !now.isEqualNode(old)) old.replaceWith(now);
    }
  }

  (async () => {
    for (;;) {
      await new Promise((resume) => setTimeout(resume, EVERY));
      if (!document.hidden) await refresh();
    }
  })();
})();
