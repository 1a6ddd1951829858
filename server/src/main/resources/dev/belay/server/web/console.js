"use strict";

// Apply the stored theme before the first paint, so that the default theme never flashes.
const root = document.documentElement;
// A frame may have no access to storage, and its parent selects the theme. frame.js signs it in.
const isTopLevel = window.parent === window;
if (isTopLevel && localStorage.belayTheme) root.dataset.theme = localStorage.belayTheme;

// Put the session's selector in the URL, so that this tab keeps its tenant when another tab opens another portal link.
if (root.dataset.session) {
  const url = new URL(location.href);
  url.searchParams.set("session", root.dataset.session);
  history.replaceState(null, "", url);
}

function switchTheme() {
  const { colorScheme } = getComputedStyle(root);
  const isDark = colorScheme === "dark" || (colorScheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  localStorage.belayTheme = root.dataset.theme = isDark ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}

// A sign-in link has its token in the URL fragment, which browsers do not send to servers or proxies.
async function signInAutomatically(form) {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    history.replaceState(null, "", location.pathname);
    form.elements.token.value = token;
    form.submit();
  } else if (form.dataset.sessionCheckUrl && (await fetch(form.dataset.sessionCheckUrl)).status === 204) {
    // A cross-site navigation omits the SameSite=Strict cookie, but this same-site request includes it.
    location.replace(form.elements.next.value);
  }
}

addEventListener("DOMContentLoaded", () => {
  if (!isTopLevel) return;
  const form = document.querySelector("form[data-sign-in]");
  if (form) {
    signInAutomatically(form);
    addEventListener("hashchange", () => signInAutomatically(form));
  }
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
});

addEventListener("click", ({ target }) => {
  if (target.closest("[data-switch-theme]")) {
    switchTheme();
  } else if (!target.closest("a, button, input, label, summary") && getSelection().isCollapsed) {
    target.closest("tr")?.querySelector("a.primary-link")?.click();
  }
});

addEventListener("submit", (event) => {
  const confirmation = event.target.dataset.confirm;
  if (confirmation && !confirm(confirmation)) event.preventDefault();
});

addEventListener("keydown", (event) => {
  const searchInput = document.querySelector("input[type=search], .search input");
  if (searchInput && event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    searchInput.select();
  }
});

// A page restored from the back/forward cache has used form tokens and outdated state.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});
