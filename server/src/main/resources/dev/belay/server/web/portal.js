"use strict";

// Applies the appearance that a portal link's query selects, before the first paint. The parameters are those of Svix's App Portal.
{
  const root = document.documentElement;
  const isFramed = window.parent !== window;
  const THEMES_BY_DARK_MODE = new Map([["true", "dark"], ["false", "light"], ["auto", "auto"]]);
  const STYLE_PARAMETERS = ["primaryColor", "primaryColorLight", "primaryColorDark", "fontFamily"];

  /** A frame keeps its link's query in its URL. A tab navigates away from the link, so it stores the query. */
  const readLinkQuery = () => {
    if (isFramed) return location.search;
    try {
      if (new URLSearchParams(location.hash.slice(1)).has("token")) sessionStorage.belayPortalQuery = location.search;
      return sessionStorage.belayPortalQuery ?? "";
    } catch {
      return "";
    }
  };

  const applyDarkMode = (darkMode) => {
    const theme = THEMES_BY_DARK_MODE.get(String(darkMode).toLowerCase());
    if (theme) root.dataset.theme = theme;
  };

  const query = new URLSearchParams(readLinkQuery());
  root.toggleAttribute("data-framed", isFramed);
  root.toggleAttribute("data-hide-navigation", query.get("hideNavigation") === "true");
  root.toggleAttribute("data-no-gutters", query.get("noGutters") === "true");
  // In a tab, the user's own choice has priority.
  if (!root.dataset.theme) applyDarkMode(query.getAll("darkMode").at(-1));

  const styleQuery = new URLSearchParams([...query].filter(([name]) => STYLE_PARAMETERS.includes(name)));
  if (styleQuery.size > 0) {
    const href = `/portal/assets/brand.css?${styleQuery}`;
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", blocking: "render", href }));
  }

  if (query.get("icon")) {
    const icon = Object.assign(new Image(), { alt: "", src: query.get("icon") });
    // If the icon cannot be loaded, the configured logo stays.
    const showIcon = () => {
      const brand = document.querySelector(".brand");
      if (!brand || !icon.naturalWidth) return;
      brand.querySelector("img")?.remove();
      brand.prepend(icon);
    };
    icon.addEventListener("load", showIcon);
    addEventListener("DOMContentLoaded", showIcon);
    addEventListener("pagereplace", showIcon);
  }

  // The Content Security Policy admits only a listed origin as the parent.
  addEventListener("message", ({ source, data }) => {
    if (isFramed && source === window.parent && data?.type === "belay.theme") applyDarkMode(data.darkMode);
  });
}
