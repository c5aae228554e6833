// Conveniences only: every page reads, and every form works, without this script.
"use strict";

const POLL_MILLIS = 2000;

/** Calls `use` with the address's text, again and again, while the tab can be seen. */
function poll(address, use) {
  const offline = document.getElementById("offline");
  async function turn() {
    if (!document.hidden) {
      let answered = false;
      try {
        const response = await fetch(address);
        if (response.redirected) {
          location.reload(); // The session has ended.
          return;
        }
        answered = response.ok;
        if (answered) use(await response.text());
      } catch {
        answered = false;
      }
      if (offline) offline.hidden = answered;
    }
    setTimeout(turn, POLL_MILLIS);
  }
  setTimeout(turn, POLL_MILLIS);
}

function followQueue(queue) {
  poll(location.href, (html) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const fresh = page.getElementById("queue");
    if (!fresh || fresh.innerHTML === queue.innerHTML) return;
    const focused = document.activeElement.href;
    queue.replaceChildren(...fresh.childNodes);
    document.title = page.title;
    [...queue.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  });
}

/** A diff is never swapped under someone who may be about to approve it. */
function followProposal({ path, version }) {
  poll(`${path}/version`, (present) => {
    if (present === version) return;
    if (document.getElementById("approve") || document.querySelector("textarea")?.value) {
      document.getElementById("outdated").hidden = false;
    } else {
      location.replace(path);
    }
  });
}

/** Keys move and open. None decides. */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const stops = [...document.querySelectorAll("[data-stop]")];
    const next = stops.indexOf(document.activeElement) + step;
    stops[Math.min(Math.max(next, 0), stops.length - 1)]?.focus();
    return;
  }
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.href) target.click();
  else target.focus();
}

document.addEventListener("keydown", onKey);
const queue = document.getElementById("queue");
if (queue) followQueue(queue);
const openProposal = document.querySelector("[data-version]");
if (openProposal) followProposal(openProposal.dataset);
