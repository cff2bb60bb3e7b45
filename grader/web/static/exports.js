// Starts a download that was held back so that its notices could be shown. Its button does too.
"use strict";

addEventListener("load", () => document.querySelector("form[data-download]")?.requestSubmit());
