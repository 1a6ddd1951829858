// Reloads a live page in the background, and patches its <main> in place to keep focus and selection.

import { formatLocalTime, localizeTimes } from "./times.js";

export const STALE_AFTER_MILLIS = 4000;
export const UNRESPONSIVE_MESSAGE = "The server is not responding.";
const REQUEST_TIMEOUT_MILLIS = 30000;

/** How pages are requested and opened. frame.js replaces these functions. */
export const pageNavigator = {
  getUrl: () => location.href,
  fetch: (url, options) => fetch(url, options),
  open: (url) => location.assign(url),
};

let main;
let refreshedAt;
let timer = null;

/** Returns the identity by which a node is matched among its siblings. */
function computeKey(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr") ? node.querySelector("a") : node;
  const identity = node.dataset.key ?? node.getAttribute("id") ?? node.getAttribute("action") ?? link?.getAttribute("href") ?? node.classList[0];
  return `${node.nodeName} ${identity}`;
}

function patchNode(current, updated) {
  if (!(current instanceof Element)) {
    if (current.data !== updated.data) current.data = updated.data;
    return;
  }
  // A form keeps its token, so that a refresh between two clicks does not make them two submissions.
  if (current.matches("input[name=csrf]") || updated.hasAttribute("data-placeholder") || current.isEqualNode(updated)) return;
  for (const name of current.getAttributeNames()) {
    if (!updated.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of updated.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  if (!current.hasAttribute("data-script-rendered")) patchChildren(current, updated);
}

function patchChildren(current, updated) {
  const unmatched = Map.groupBy(current.childNodes, computeKey);
  const children = [...updated.childNodes].map((updatedChild) => {
    const match = unmatched.get(computeKey(updatedChild))?.shift();
    if (match) patchNode(match, updatedChild);
    return match ?? updatedChild;
  });
  for (const nodes of unmatched.values()) nodes.forEach((node) => node.remove());
  let position = current.firstChild;
  for (const child of children) {
    if (child === position) position = child.nextSibling;
    else current.insertBefore(child, position);
  }
}

/** Moving a node or changing its text resets focus and selection, so both are restored. */
export function patchElement(current, updated) {
  const focused = document.activeElement;
  const selection = getSelection();
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = selection;
  localizeTimes(updated);
  patchNode(current, updated);
  if (document.activeElement !== focused) (focused.isConnected ? focused : main).focus({ preventScroll: true });
  if (!isCollapsed && anchorNode.isConnected && focusNode.isConnected) {
    const clampOffset = (node, offset) => Math.min(offset, node instanceof Text ? node.length : node.childNodes.length);
    selection.setBaseAndExtent(anchorNode, clampOffset(anchorNode, anchorOffset), focusNode, clampOffset(focusNode, focusOffset));
  }
}

/** The next successful refresh hides the warning, since the server renders it hidden. */
export function showStaleWarning(cause, updatedAt = refreshedAt) {
  const warning = document.getElementById("stale-warning");
  const text = `It was last updated at ${formatLocalTime(updatedAt)}. ${cause}`;
  if (warning.lastElementChild.textContent !== text) warning.lastElementChild.textContent = text;
  warning.hidden = false;
}

/**
 * Fetches a page, and resolves to `{ page }`, or else to `{ failure }`, a sentence that gives the cause. If the session has
 * ended, the result also has `signInUrl`.
 */
export async function fetchPage(url, abortSignal) {
  try {
    const signal = AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS), ...(abortSignal ? [abortSignal] : [])]);
    const response = await pageNavigator.fetch(url, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok && page.querySelector("main[data-refresh-seconds]")) {
      localizeTimes(page);
      return { page };
    }
    if (response.redirected || response.status === 401) return { failure: "Your session has ended.", signInUrl: response.url };
    return { failure: page.querySelector("[data-error], .callout.bad[role=alert]")?.textContent ?? `The server responded with HTTP ${response.status}.` };
  } catch {
    return { failure: UNRESPONSIVE_MESSAGE };
  }
}

/**
 * Each read of a payload is audited, so a page with payloads is refreshed from its `data-refresh-url`, which has
 * placeholders instead. The whole page is fetched only for a payload that is not shown yet.
 */
async function fetchUpdatedPage() {
  const refreshUrl = main.querySelector("[data-refresh-url]")?.dataset.refreshUrl;
  if (refreshUrl) {
    const result = await fetchPage(refreshUrl);
    const placeholders = [...(result.page?.querySelectorAll("[data-placeholder]") ?? [])];
    if (!result.signInUrl && placeholders.every(({ id }) => document.getElementById(id))) return result;
  }
  return fetchPage(pageNavigator.getUrl());
}

async function refreshPage() {
  const refreshedMain = main;
  const staleTimer = setTimeout(() => refreshedMain === main && showStaleWarning(UNRESPONSIVE_MESSAGE), STALE_AFTER_MILLIS);
  const { page, failure, signInUrl } = await fetchUpdatedPage();
  clearTimeout(staleTimer);
  if (refreshedMain !== main) return;
  if (page) {
    patchElement(main, page.querySelector("main"));
    refreshedAt = new Date();
    dispatchEvent(new Event("pagerefresh"));
  } else if (signInUrl) {
    pageNavigator.open(signInUrl);
  } else {
    showStaleWarning(failure);
  }
}

function scheduleRefresh(delayMillis = main.dataset.refreshSeconds * 1000) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    timer = null;
    if (!document.hidden) await refreshPage();
    if (main.dataset.refreshSeconds > 0) scheduleRefresh();
  }, delayMillis);
}

/** Starts to refresh the document's <main>, and stops refreshing any that it replaced. */
export function initializePage() {
  main = document.querySelector("main");
  refreshedAt = new Date();
  clearTimeout(timer);
  timer = null;
  localizeTimes(document);
  if (main.dataset.refreshSeconds > 0) scheduleRefresh();
}

initializePage();
document.addEventListener("visibilitychange", () => {
  // The timer is null while a request is in flight, and on a page that is not live.
  if (!document.hidden && timer !== null) scheduleRefresh(0);
});
