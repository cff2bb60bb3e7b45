// Tells the LMS that registration is over, so that it closes this page and lists the new tool.
"use strict";

document.querySelector("[data-close]").addEventListener("click", () => {
  (window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
