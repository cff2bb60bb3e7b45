// Reloads a page when its marks are ready, and clears drafts on sign-out. Pages work without this.
"use strict";

(() => {
  async function reloadWhenMarked(address) {
    for (let pause = 300; ; pause = Math.min(pause * 1.4, 5000)) {
      await new Promise((resume) => setTimeout(resume, pause));
      // Keep polling after a failure: a server that restarts still marks the stored work.
      const reply = await fetch(address).catch(() => null);
      if (reply?.status === 401 || (reply?.ok && !(await reply.json()).waiting)) break;
    }
    location.reload();
  }

  const note = document.querySelector("[data-waiting]");
  if (note) reloadWhenMarked(note.dataset.waiting);

  // The next person at a shared computer must not find this user's drafts.
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || !event.target.matches("[data-leave]")) return;
    const own = (key) => key.startsWith(`${document.body.dataset.owner} `);
    for (const key of Object.keys(localStorage).filter(own)) localStorage.removeItem(key);
  });
})();
