"use strict";

// Listeners are on the document, so that they outlive a page's replaced parts.

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-back]")) history.back();
});

// A form or a button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("mouseover", (event) => {
  const time = event.target.closest("time[datetime]");
  if (time) time.title = new Date(time.dateTime).toLocaleString(document.documentElement.lang);
});

// An element with an id and data-live is fetched anew each second, until it comes without that mark.
(async function followProgress() {
  for (let part; (part = document.querySelector("[data-live]")); ) {
    await new Promise((resume) => setTimeout(resume, 1000));
    const answer = await fetch(location.href).catch(() => null);
    if (!answer || answer.status >= 500) continue;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById(part.id);
    if (!fresh) return location.reload();
    part.replaceWith(fresh);
  }
})();
