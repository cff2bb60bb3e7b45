// Swaps in the server's new picture as a slider moves. Without this, a button reloads the page.
"use strict";

(() => {
  // Keeps a long drag within the site's limit on requests.
  const PAUSE = 150;
  const form = document.querySelector("form.sliders");
  const [button, notice] = [form.querySelector("button"), form.querySelector(".notice")];
  const picture = document.getElementById("picture");
  const query = () => String(new URLSearchParams(new FormData(form)));
  let busy = false;

  async function draw(asked) {
    const address = `?${asked}&lang=${document.documentElement.lang}`;
    const reply = await fetch(address, { headers: { Accept: "application/json" } });
    if (!reply.ok) throw new Error(reply.statusText);
    picture.innerHTML = (await reply.json()).picture;
    // If the page got shorter, the slider could scroll away from under the reader's finger.
    picture.style.minHeight = `${picture.offsetHeight}px`;
    document.getElementById("spoken").textContent = picture.querySelector(".reading").textContent;
  }

  // One request at a time, so that a slow reply never replaces a newer picture.
  async function follow() {
    busy = true;
    for (let asked; asked !== query(); ) {
      asked = query();
      button.hidden = notice.hidden = await draw(asked).then(() => true, () => false);
      await new Promise((resume) => setTimeout(resume, PAUSE));
    }
    busy = false;
  }

  button.hidden = true;
  form.addEventListener("input", ({ target }) => {
    target.previousElementSibling.textContent = target.value;
    if (!busy) follow();
  });
})();
