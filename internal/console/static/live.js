// The overview's charts follow the reader's clock.
document.cookie = `auditd_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/console/; max-age=31536000; samesite=lax`;

// The server searches live items for a moment at a time. This goes on until a
// screenful has been found, and again whenever the reader asks for more.
(function searchLiveItems() {
  const screenful = 50;
  const matches = document.getElementById("live-matches");
  if (!matches) return;
  let searching = false;

  async function searchUntil(rows) {
    if (searching) return;
    searching = true;
    for (let link; matches.rows.length < rows && (link = document.querySelector("[data-search-on]")); ) {
      link.classList.add("live-searching");
      const answer = await fetch(link.href).catch(() => null);
      const page = new DOMParser().parseFromString((await answer?.text()) ?? "", "text/html");
      const end = page.getElementById("live-end");
      if (!end) return location.assign(link.href); // which shows what is wrong
      matches.append(...page.getElementById("live-matches").rows);
      document.getElementById("live-end").replaceWith(...page.querySelectorAll(".live-unread"), end);
    }
    searching = false;
  }

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-search-on]")) return;
    event.preventDefault();
    searchUntil(matches.rows.length + screenful);
  });
  searchUntil(screenful);
})();
