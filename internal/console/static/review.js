
// The queue and the item page.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const decision = document.getElementById("decision");

  // Keys. One decides only after a moment's quiet: not as a second stroke of the
  // key that decided the last item, nor amid words typed outside the text field.
  const quiet = 300; // ms
  let stirredAt = performance.now();
  let sent = false;
  addEventListener("pageshow", (event) => event.persisted && decision && location.reload());

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
      if (event.key === "Escape") event.target.blur();
      if (event.key === "Enter" && event.repeat) event.preventDefault();
      return;
    }
    const control = all("[data-key]").find((c) => c.dataset.key === event.key?.toLowerCase());
    if (!control) {
      if (event.key?.length === 1) stirredAt = performance.now();
      return;
    }
    event.preventDefault();
    const hasty = control.form === decision && control.type === "submit" && performance.now() - stirredAt < quiet;
    if (event.repeat || hasty) stirredAt = performance.now();
    else if (control.type === "text") control.focus();
    else control.click();
  });

  decision?.addEventListener("click", (event) => {
    if (event.target.closest("button") && event.detail > 1) event.preventDefault(); // a double click
  });
  decision?.addEventListener("submit", (event) => {
    if (sent) return event.preventDefault();
    sent = true;
    decision.classList.add("sent");
    setTimeout(() => { sent = false; decision.classList.remove("sent"); }, 5000); // if the answer never comes
  });

  // The claim is renewed only while someone is at the page, so that a forgotten tab lets go.
  if (decision?.dataset.renew) {
    let present = false;
    for (const type of ["keydown", "pointermove", "wheel", "timeupdate"]) addEventListener(type, () => (present = true), true);
    const renew = async () => {
      if (!present) return;
      present = false;
      const answer = await fetch(decision.dataset.renew, { method: "POST", redirect: "manual" }).catch(() => null);
      if (answer && answer.status < 500) document.getElementById("claim-lost").hidden = answer.ok;
    };
    setInterval(renew, 60_000);
    addEventListener("focus", () => { present = true; renew(); });
  }

  // Hits: an explanation and its places light up together.
  const places = (number) => all(`[data-hits~="${number}"]`).filter((p) => !p.closest("details:not([open])"));
  let current = 0;
  let visit = 0;
  function choose(number, place) {
    visit = number === current ? visit + 1 : 0;
    current = number;
    const explanation = document.getElementById(`hit-${number}`);
    const found = places(number);
    all(".chosen").forEach((e) => e.classList.remove("chosen"));
    [explanation, ...found].forEach((e) => e.classList.add("chosen"));
    if (place) explanation.scrollIntoView({ block: "nearest" });
    else found[visit % found.length]?.scrollIntoView({ block: "center" });
  }
  const explain = (number) => all(".why", document.getElementById(`hit-${number}`)).map((e) => e.innerText.replace(/\s+/g, " ")).join(" · ");

  document.addEventListener("mouseover", (event) => {
    const mark = event.target.closest("mark[data-hits]");
    if (mark && !mark.title) mark.title = mark.dataset.hits.trim().split(" ").map(explain).join("\n");
  });

  function reveal(figures, shown) {
    for (const figure of figures) {
      figure.classList.toggle("veiled", !shown);
      for (const player of all("video", figure)) {
        player.controls = shown;
        if (!shown) player.pause();
      }
    }
  }

  document.addEventListener("click", (event) => {
    const on = (selector) => event.target.closest(selector);
    const hits = all(".hit").length;
    if (on("[data-step]")) {
      const step = Number(on("[data-step]").dataset.step);
      choose(current ? ((current - 1 + step + hits) % hits) + 1 : 1);
    } else if (on("[data-reveal]")) {
      reveal(all(".exhibit"), all(".exhibit.veiled").length > 0);
    } else if (on("[data-seek]")) {
      reveal([on(".exhibit")], true);
      on(".exhibit").querySelector("video").currentTime = Number(on("[data-seek]").dataset.seek);
    } else if (on(".veiled .canvas")) {
      reveal([on(".exhibit")], true);
    } else if (on("mark[data-hits]")) {
      choose(parseInt(on("mark").dataset.hits), on("mark"));
    } else if (on(".hit") && !on("form")) {
      choose(Number(on(".hit").id.slice("hit-".length)));
    }
  });

  // Boxes are in the pixels of the original, whose size only the browser knows.
  function fitBoxes() {
    for (const boxes of all(".canvas svg")) {
      const image = boxes.previousElementSibling;
      const player = boxes.closest(".exhibit").querySelector("video");
      const [width, height] = player ? [player.videoWidth, player.videoHeight] : [image.naturalWidth, image.naturalHeight];
      if (width) boxes.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
  }
  for (const type of ["load", "loadedmetadata"]) document.addEventListener(type, fitBoxes, true);
  fitBoxes();

  for (const image of all("img[data-inline]")) {
    image.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(image.dataset.inline), (c) => c.charCodeAt(0))]));
  }
})();
