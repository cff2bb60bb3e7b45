// Saves an answer form as it is typed, and holds back a Send that could not arrive.
// A set's draft lives on the server, and the browser keeps a copy only until the server has it.
// Practice has no draft on the server, so there the copy stays until the answer is taken.
"use strict";

(() => {
  const forms = [...document.querySelectorAll("form.answer")]; // a timed set has several
  if (!forms.length) return;
  const isTimed = "timed" in forms[0].dataset;

  const PAUSE = isTimed ? 400 : 1500; // ms between a keystroke and the save that includes it
  const RETRY = isTimed ? 2000 : 10_000;
  const SAVE_PATIENCE = isTimed ? 8000 : 60_000; // a request may hang on a poor network
  const SEND_PATIENCE = 1000; // short, since a deadline may be near
  const SIGN_OUT_PATIENCE = 10_000;
  const NEVER_CURRENT = "-1.-1"; // a revision that makes the server set a version aside
  const KEEPALIVE_BYTES = 60_000; // browsers refuse a larger request that may outlive its page

  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

  // localStorage may be full or forbidden, and the rest must work without it.
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }
  const readCopy = (key) => stored((storage) => JSON.parse(storage.getItem(key)));
  const writeCopy = (key, copy) => stored((storage) => storage.setItem(key, JSON.stringify(copy)));
  const dropCopy = (key) => stored((storage) => storage.removeItem(key));

  function keep(form) {
    const fields = [...form.querySelectorAll("[name^='part-'], [name='code']")];
    const isPick = (field) => ["radio", "checkbox"].includes(field.type);
    const side = (field) => (isPick(field) ? "checked" : "value");
    const values = () => fields.map((field) => field[side(field)]);
    const fill = (saved) => fields.forEach((field, place) => (field[side(field)] = saved[place]));
    const served = JSON.stringify(values());
    const page = `${document.body.dataset.owner} ${new URL(form.action).pathname}`;

    function say(state) {
      for (const note of form.querySelectorAll(".draft-status > *")) {
        note.hidden = note.dataset.state !== state;
      }
    }

    // Each way to keep a draft returns `flush`, which saves now, and `leave`, for when it is sent.
    function keepInBrowser() {
      const save = (sent) => writeCopy(page, { served, sent, values: values() });
      const copy = readCopy(page);
      if ("refused" in form.dataset) save(false);
      else if (copy?.sent && copy.served !== served) dropCopy(page); // this page shows the answer
      else if (copy?.values.length === fields.length) fill(copy.values);
      form.addEventListener("input", () => save(false));
      return { flush: async () => {}, leave: () => save(true) };
    }

    function keepOnServer() {
      const { revision, tab, upload, csrf_token: token } = form.elements;
      const key = `${page} ${tab.value}`; // each tab has a copy of its own
      let unsaved = null;
      let saving = null;
      let timer = null;
      let isLeaving = false;

      // Resolves to the state to show, and whether the server now has more to offer back.
      async function put(copy) {
        const { revision, tab, upload } = copy;
        const body = new URLSearchParams({ csrf_token: token.value, revision, tab, upload });
        fields.forEach((field, place) => {
          const value = copy.values[place];
          if (value !== false) body.append(field.name, isPick(field) ? field.value : value);
        });
        const keepalive = body.toString().length < KEEPALIVE_BYTES;
        const signal = AbortSignal.timeout?.(SAVE_PATIENCE);
        try {
          const reply = await fetch(form.dataset.draft, { method: "PUT", body, keepalive, signal });
          const failure = { 400: "signed-out", 401: "signed-out", 413: "large", 422: "closed" }[reply.status];
          if (!reply.ok) return { state: failure ?? "waiting" };
          const { stale, offered } = await reply.json();
          return { state: stale ? "stale" : "saved", isKept: true, offered };
        } catch {
          return { state: "waiting" };
        }
      }

      async function save() {
        clearTimeout(timer);
        timer = null;
        if (saving || !unsaved || isLeaving) return;
        const copy = unsaved;
        const { state, isKept } = await (saving = put(copy));
        saving = null;
        if (isKept && unsaved === copy) {
          unsaved = null;
          dropCopy(key);
        }
        if (!isLeaving && !(isKept && unsaved)) say(state);
        form.dataset.keeping = isKept && unsaved ? "saving" : state;
        if (unsaved && state !== "large") timer ??= setTimeout(save, isKept ? PAUSE : RETRY);
      }

      function changed() {
        unsaved = { revision: revision.value, tab: tab.value, upload: upload.value, values: values() };
        writeCopy(key, unsaved);
        isLeaving = false;
        if (form.dataset.keeping !== "waiting") form.dataset.keeping = "saving";
        if (!form.querySelector("[data-state='saved']").hidden) say(null);
        timer ??= setTimeout(save, PAUSE);
      }

      // The server's own test for staleness, made here so that the fields are filled in at once.
      function isFresh(copy) {
        if (!copy.revision) return copy.served === served; // left by an earlier version of the site
        const answer = (text) => text.split(".")[1];
        const savedHere = copy.tab.split(" ").includes(form.dataset.savedBy);
        return copy.revision === revision.value || (savedHere && answer(copy.revision) === answer(revision.value));
      }

      // Takes up the copies that earlier pages could not save. The server sets the stale ones aside.
      async function recover() {
        const keys = stored(Object.keys)?.filter((each) => `${each} `.startsWith(`${page} `)) ?? [];
        const stale = [];
        for (const old of keys) {
          const copy = readCopy(old);
          if (copy?.values?.length !== fields.length) continue;
          if (JSON.stringify(copy.values) === served) {
            dropCopy(old);
          } else if (!unsaved && isFresh(copy)) {
            fill(copy.values);
            // The old page's last save may still be on its way, and is not another device's work.
            tab.value = `${copy.tab ?? ""} ${tab.value}`.trim();
            changed();
            dropCopy(old);
          } else {
            stale.push([old, { upload: "", ...copy, revision: NEVER_CURRENT, tab: "" }]);
          }
        }
        let hasOffers = false;
        for (const [old, copy] of stale) {
          const { isKept, offered } = await put(copy);
          if (isKept) dropCopy(old);
          hasOffers ||= offered;
        }
        if (hasOffers && !isLeaving && !("refused" in form.dataset)) location.reload();
      }

      form.addEventListener("input", (event) => event.target.type !== "file" && changed());
      addEventListener("online", save);
      addEventListener("pagehide", save);
      document.addEventListener("visibilitychange", save);
      recover();
      return { flush: () => Promise.resolve(saving).then(save), leave: () => (isLeaving = true) };
    }

    // Resolves to why the form cannot be sent now, or to null.
    async function obstacle() {
      const reply = await fetch(form.dataset.numeral).catch(() => null);
      if (reply?.status === 401) return "signed-out";
      return !reply || reply.status > 500 ? "offline" : null;
    }

    return { form, say, obstacle, ...(form.dataset.draft ? keepOnServer() : keepInBrowser()) };
  }

  // Holds a form back until the draft is saved, and for good if one of `obstacles` is in the way:
  // with no connection, it would land on the browser's error page.
  function guard(guarded, patience, obstacles) {
    const keeper = keepers.find(({ form }) => form === guarded) ?? keepers.at(-1);
    let stage = "idle";
    guarded.addEventListener("submit", async (event) => {
      if (event.submitter?.hidden) return; // the button that Enter presses, which does nothing
      if (stage === "cleared") return guarded === keeper.form && keeper.leave();
      event.preventDefault();
      if (stage === "asking") return;
      stage = "asking";
      const ready = Promise.all([keeper.obstacle(), ...keepers.map((each) => each.flush())]);
      let [why] = await Promise.race([ready, pause(patience).then(() => [])]);
      const isUnsaved = forms.some((form) => ["saving", "waiting"].includes(form.dataset.keeping));
      if (isUnsaved && obstacles.includes("unsaved")) why ??= "offline";
      if (obstacles.includes(why)) {
        keeper.say(why);
        keeper.form.querySelector(".draft-status").scrollIntoView({ block: "nearest" });
      } else {
        stage = "cleared";
        guarded.requestSubmit(event.submitter);
      }
      stage = "idle";
    });
  }

  // Says when the editor no longer holds the code that was uploaded or checked.
  function watchEditor(editor) {
    const find = (name) => document.querySelector(`[data-${name}]`) ?? {};
    const wasChanged = !find("checked").hidden;
    function show() {
      const isEdited = editor.value.trim() !== editor.defaultValue.trim();
      find("files").hidden = isEdited;
      find("files-replaced").hidden = !isEdited;
      find("checked").hidden = !isEdited && !wasChanged;
    }
    editor.addEventListener("input", show);
    show();
  }

  const keepers = forms.map(keep);
  const guardAll = (selector, ...how) => document.querySelectorAll(selector).forEach((each) => guard(each, ...how));
  guardAll("form.answer", SEND_PATIENCE, ["offline", "signed-out"]);
  guardAll("[data-leave]", SIGN_OUT_PATIENCE, ["offline"]);
  guardAll("[data-finish]", SIGN_OUT_PATIENCE, ["offline", "signed-out", "unsaved"]);
  document.querySelectorAll("#code").forEach(watchEditor);
})();
