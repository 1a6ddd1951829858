// Runs the portal in an iframe, where a browser may block cookies and storage. The link's token is kept in the frame's
// history state and sent in a header, so links and forms are fetched, and the response replaces the body. The frame's URL
// stays that of the link, with the session's selector instead of its token.

import { UNRESPONSIVE_MESSAGE, initializePage, pageNavigator } from "./refresh.js";

const REQUEST_TIMEOUT_MILLIS = 60000;
const PENDING_SUBMISSION_POLL_MILLIS = 1000;

/** The token of the latest link. An earlier history entry may have another, which is then not used. */
let token = null;
let pageUrl = null;
let navigationCount = 0;

function isPortalUrl(url) {
  return url.origin === location.origin && /^\/portal(\/|$)/.test(url.pathname);
}

/** No message has private data, so any ancestor that may frame the portal may read it. */
function notifyParent(message) {
  parent.postMessage(message, "*");
}

function fetchWithToken(url, options) {
  return fetch(url, { ...options, headers: { Authorization: `Portal ${token}` } });
}

function showFailure() {
  document.getElementById("navigation-failure")?.remove();
  const failure = Object.assign(document.createElement("p"), { id: "navigation-failure", className: "callout bad", role: "alert" });
  failure.textContent = `${UNRESPONSIVE_MESSAGE} Try again.`;
  document.querySelector("main").prepend(failure);
  failure.scrollIntoView({ block: "nearest" });
}

function replacePage(page, fragment) {
  const hadFocus = document.hasFocus();
  const refreshElement = page.querySelector("meta[http-equiv=refresh]");
  refreshElement?.remove();
  document.title = page.title;
  document.body.replaceChildren(...page.body.childNodes);
  initializePage();
  dispatchEvent(new Event("pagereplace"));
  const target = document.getElementById(fragment);
  if (!target) scrollTo(0, 0);
  if (hadFocus) {
    (document.querySelector("[autofocus]") ?? document.querySelector("main")).focus({ preventScroll: true });
    // A frame that is as tall as its content does not scroll, but its parent may have.
    (target ?? document.querySelector("h1")).scrollIntoView({ block: "nearest" });
  }
  if (refreshElement) {
    const expectedCount = navigationCount;
    setTimeout(() => expectedCount === navigationCount && loadPage(pageUrl), PENDING_SUBMISSION_POLL_MILLIS);
  }
}

/** The Navigation API's state is also readable from the frame's earlier documents. */
function saveEntry(historyMethod, frameUrl) {
  history[historyMethod]({ token, pageUrl }, "", frameUrl);
  window.navigation?.updateCurrentEntry({ state: { token } });
}

/** Shows the response to a GET, or to a POST if there is a `body`. Only the latest call has an effect. */
async function loadPage(url, { body, addsHistoryEntry = false } = {}) {
  const expectedCount = ++navigationCount;
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS);
  document.documentElement.dataset.loading = "";
  const response = await fetchWithToken(url, { method: body ? "POST" : "GET", body, signal }).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text().catch(() => null)) ?? "", "text/html");
  if (expectedCount !== navigationCount) return;
  delete document.documentElement.dataset.loading;
  // A proxy's error page has no such element.
  if (!page.querySelector("main h1")) return showFailure();
  // The URL of a form may have no page to reload.
  if (!body || response.redirected) {
    const isNewEntry = addsHistoryEntry && response.url !== pageUrl;
    pageUrl = response.url;
    const frameUrl = new URL(location.href);
    const selector = page.documentElement.dataset.session;
    // A link that is opened in a new tab gets this as its referrer, so it cannot select another tenant's session cookie.
    if (selector) frameUrl.searchParams.set("session", selector);
    saveEntry(isNewEntry ? "pushState" : "replaceState", frameUrl);
  }
  replacePage(page, new URL(url).hash.slice(1));
  if (response.status === 401) notifyParent({ type: "belay.session-ended" });
}

/** Opens the link in the URL if there is one, or else the page of the current history entry. */
function openCurrentEntry() {
  const linkToken = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linkToken) {
    const nextUrl = new URL(firstPagePath, location.origin);
    token = linkToken.replace(/\W/g, "");
    pageUrl = new URL(isPortalUrl(nextUrl) ? nextUrl : "/portal/endpoints", location.origin).href;
    saveEntry("replaceState", location.pathname + location.search);
  } else if (history.state?.token) {
    token = window.navigation?.entries().findLast((entry) => entry.getState()?.token)?.getState().token ?? token ?? history.state.token;
    pageUrl = history.state.pageUrl;
  } else {
    return;
  }
  Object.assign(pageNavigator, { getUrl: () => pageUrl, fetch: fetchWithToken, open: loadPage });
  loadPage(pageUrl);
}

function followLink(event) {
  const link = event.target.closest("a[href]");
  if (!token || !link || event.defaultPrevented || link.target) return;
  const href = link.getAttribute("href");
  if (href.startsWith("#")) {
    event.preventDefault();
    const target = document.getElementById(href.slice(1));
    target?.focus();
    target?.scrollIntoView();
  } else if (isPortalUrl(new URL(link.href))) {
    event.preventDefault();
    loadPage(link.href, { addsHistoryEntry: true });
  }
}

function submitForm(event) {
  if (!token || event.defaultPrevented) return;
  event.preventDefault();
  const { target: form, submitter } = event;
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), pageUrl);
  const fields = new URLSearchParams(new FormData(form, submitter));
  const isPost = form.getAttribute("method") === "post";
  if (!isPost) url.search = fields;
  if (isPortalUrl(url)) loadPage(url, { body: isPost ? fields : undefined, addsHistoryEntry: true });
}

const firstPagePath = document.querySelector("form[data-sign-in]")?.elements.next.value;

if (window.parent !== window) {
  // The message that svix-react's <AppPortal fullSize> listens for.
  new ResizeObserver(() => {
    notifyParent({ type: "svix.iframe-resizer-height", payload: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
  }).observe(document.body);

  if (firstPagePath) {
    addEventListener("click", followLink);
    addEventListener("submit", submitForm);
    // Also fires when the parent sets a link that differs only in its fragment.
    addEventListener("popstate", openCurrentEntry);
    openCurrentEntry();
  }
  document.documentElement.dataset.started = "";
}
