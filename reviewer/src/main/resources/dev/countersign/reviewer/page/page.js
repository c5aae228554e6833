// Conveniences only: every page reads, and every form works, without this script.
"use strict";

const POLL_MILLIS = 2000;

/** Calls `use` with the address's text, again and again, while the tab can be seen. */
function poll(address, use, failed = () => {}) {
  async function turn() {
    if (!document.hidden) {
      try {
        const response = await fetch(address);
        if (response.redirected) {
          location.reload(); // The session has ended.
          return;
        }
        if (response.ok) use(await response.text());
        else failed(response.status);
      } catch {
        failed();
      }
    }
    setTimeout(turn, POLL_MILLIS);
  }
  setTimeout(turn, POLL_MILLIS);
}

/** Keeps the banners at the top of every page true: a freeze, and an outage. */
function followBanners() {
  const offline = document.getElementById("offline");
  const freeze = document.getElementById("freeze");
  poll(
    `${document.body.dataset.base}/banner`,
    (html) => {
      offline.hidden = true;
      const fresh = new DOMParser().parseFromString(html, "text/html").body;
      if (fresh.textContent.trim() !== freeze.textContent.trim()) freeze.replaceChildren(...fresh.childNodes);
    },
    (status) => {
      const cause = status === 503 ? "Countersign cannot reach PostgreSQL" : "Countersign is not answering";
      const text = `${cause}, so this page may be out of date. It recovers by itself.`;
      if (offline.textContent !== text) offline.textContent = text;
      offline.hidden = false;
    },
  );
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

/** Moves a job's progress bar, and shows the page afresh when other controls apply. */
function followJob({ path }) {
  poll(path, (html) => {
    const shown = document.getElementById("job-progress");
    const latest = new DOMParser().parseFromString(html, "text/html").getElementById("job-progress");
    if (latest.dataset.state === shown.dataset.state) shown.replaceWith(latest);
    else location.reload();
  });
}

/** Keys move and open. None decides. */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input:not([type=checkbox]), textarea, select")) return;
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
if (!document.getElementById("outage")) followBanners();
const queue = document.getElementById("queue");
if (queue) followQueue(queue);
const openJob = document.querySelector("#job[data-path]");
if (openJob) followJob(openJob.dataset);
const openProposal = document.querySelector("[data-version]");
if (openProposal) followProposal(openProposal.dataset);
