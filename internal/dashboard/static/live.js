// Keeps a page up to date, filters as you type, and adds a few keys.
// The server renders everything: this only fetches the page again, and changes
// the nodes that differ, so that focus, selection, scroll and typed text stay.
"use strict";

const byID = (id) => document.getElementById(id);

// morph makes one node like another, in place.
function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }

  // A child is known by its id, or else by its place among those of its kind.
  const key = (child) => `${child.nodeName} ${child.id ?? ""}`;
  const spare = Map.groupBy(node.childNodes, key);
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(key(child))?.shift();
    if (old) morph(old, child);
    return old ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function show(page) {
  const focused = document.activeElement;
  const { scrollX, scrollY } = window;
  document.title = page.title;
  for (const id of ["sections", "main"]) morph(byID(id), page.getElementById(id));
  // A row that moves loses the focus.
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  if (window.scrollY !== scrollY) window.scrollTo(scrollX, scrollY);
}

let updated = new Date();

// report says whether the page is true. An old page must never pass for a current one.
function report(problem) {
  if (!problem) updated = new Date();
  byID("live").textContent = problem ? "Not live" : "Live";
  byID("live").className = `state ${problem ? "Failing" : "InSync"}`;
  byID("stale").hidden = !problem;
  byID("stale").textContent = problem ? `This is how things stood at ${updated.toLocaleTimeString()}. ${problem}` : "";
}

const lost = "The dashboard does not answer. Trying again…";
let fetching = false;
let again = false;

async function refresh() {
  again = fetching;
  if (fetching) return;
  fetching = true;
  const address = location.href;
  try {
    const reply = await fetch(address, { headers: { "Plumb-Refresh": "1" }, signal: AbortSignal.timeout(45000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.status === 401) {
      location.reload();
    } else if (reply.status >= 500) {
      report(page.getElementById("problem")?.textContent ?? lost);
    } else if (address === location.href) {
      show(page);
      report();
    }
  } catch {
    report(lost);
  }
  fetching = false;
  if (again) refresh();
}

let source;
let timer;

// listen follows the page's stream while it can be seen. A browser has only six
// connections to a server, and tabs in the background would use them up.
function listen(address) {
  source?.close();
  clearTimeout(timer);
  if (document.hidden) return;
  const retry = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      refresh();
      listen(address);
    }, delay);
  };
  // The server sends an event every 15 seconds, so a longer silence is a dead connection.
  const silence = 40000;
  retry(silence);
  source = new EventSource(address);
  source.onmessage = () => {
    retry(silence);
    refresh();
  };
  source.onerror = () => {
    source.close();
    retry(2000);
  };
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  refresh();
}

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[Math.max(0, Math.min(at + by, rows.length - 1))]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select");
  if (typing && event.target.id === "q" && event.key === "ArrowDown") step(1);
  else if (typing) return;
  else if (event.key === "/") byID("q")?.focus();
  else if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  else if (event.key === "Escape") byID("cancel")?.click();
  else return;
  event.preventDefault();
});

const events = byID("main").dataset.events;
if (events) {
  let typed;
  document.addEventListener("input", ({ target }) => {
    if (target.form?.id !== "filter") return;
    // Another namespace has another stream.
    if (target.name === "namespace") return target.form.submit();
    clearTimeout(typed);
    typed = setTimeout(filter, 120, target.form);
  });
  document.addEventListener("submit", (event) => {
    if (event.target.id !== "filter") return;
    event.preventDefault();
    filter(event.target);
  });
  document.addEventListener("visibilitychange", () => listen(events));
  listen(events);
}
