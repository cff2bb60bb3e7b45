// What any page may need: waiting for marks, and signing out. Every page works without it.
"use strict";

(() => {
  async function reloadWhenMarked(address) {
    for (let pause = 300; ; pause = Math.min(pause * 1.4, 5000)) {
      await new Promise((resume) => setTimeout(resume, pause));
      // A server that is restarting has lost nothing, so keep asking.
      const reply = await fetch(address).catch(() => null);
      if (reply?.status === 401 || (reply?.ok && !(await reply.json()).waiting)) break;
    }
    location.reload();
  }

  const note = document.querySelector("[data-waiting]");
  if (note) reloadWhenMarked(note.dataset.waiting);

  // The next person at a laboratory's computer must not find these drafts.
  document.querySelector("[data-leave]")?.addEventListener("submit", () => {
    const own = (key) => key.startsWith(`${document.body.dataset.owner} `);
    for (const key of Object.keys(localStorage).filter(own)) localStorage.removeItem(key);
  });
})();
