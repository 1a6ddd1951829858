package dev.belay.server.console;

import com.deque.html.axecore.playwright.AxeBuilder;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks a page with axe, in the light theme on a desktop and in the dark theme on a phone, and
 * checks that it does not overflow horizontally. It sends axe to the browser once, where {@link
 * AxeBuilder#analyze} would send it, and open another tab, for each run.
 */
final class PageChecker {
  private static final int DESKTOP_WIDTH = 1280;
  private static final int PHONE_WIDTH = 375;

  /** The narrowest viewport that has a sidebar. */
  private static final int TABLET_WIDTH = 761;

  private static final int HEIGHT = 800;

  private static final List<String> WCAG_22_AA_TAGS =
      List.of("wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa");

  /** The rules whose result depends on the theme or on the viewport. */
  private static final List<String> STYLE_RULES =
      List.of(
          "color-contrast",
          "link-in-text-block",
          "target-size",
          "scrollable-region-focusable",
          "button-name",
          "link-name");

  /** Has its own timeout, because {@link Page#evaluate} has none. */
  private static final String RUN_AXE_SCRIPT =
      """
      async ({ exclude, runOnly }) => {
        if (!window.axe) loadAxe();
        const { violations } = await Promise.race([
          axe.run({ exclude }, { runOnly, preload: false, resultTypes: ["violations"], selectors: false }),
          new Promise((_, reject) => setTimeout(reject, 60000, new Error("axe.run exceeded 60 s"))),
        ]);
        return violations.flatMap(({ id, nodes }) =>
          nodes.slice(0, 3).map(node => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
      }
      """;

  /** Describes markup without its text, its attributes' values and its repeated elements. */
  private static final String DESCRIBE_MARKUP_SCRIPT =
      """
      selector => {
        const describe = element =>
          [element.tagName, element.getAttribute("class"), element.getAttributeNames(), element.matches(":popover-open")];
        const elements = [...document.querySelectorAll(selector)];
        return [...new Set(elements.map(element => `${describe(element.parentElement)}>${describe(element)}`))]
          .sort().join() + document.documentElement.hasAttribute("data-framed");
      }
      """;

  private static final String LIST_OVERFLOWS_SCRIPT =
      """
      selector => [...document.querySelectorAll(selector)]
        .filter(element => element.scrollWidth > element.clientWidth + 1)
        .map(element => `overflow: ${element.cloneNode().outerHTML} is ${element.scrollWidth} px wide`)
      """;

  /** Shared by all instances, so that the run on the second database repeats nothing. */
  private static final Set<Object> CHECKED_MARKUP = new HashSet<>();

  private final Page page;

  /** Applies to the documents that {@code page} loads from now on. */
  PageChecker(Page page) {
    this.page = page;
    page.addInitScript("window.loadAxe = function () {\n" + AxeBuilder.getAxeScript() + "\n};");
  }

  /** Returns the faults of the current document, or none if the same markup was checked before. */
  List<String> listFaults() {
    boolean isSidebarNew = CHECKED_MARKUP.add(page.evaluate(DESCRIBE_MARKUP_SCRIPT, ".sidebar *"));
    boolean isMainNew = CHECKED_MARKUP.add(page.evaluate(DESCRIBE_MARKUP_SCRIPT, "main *"));
    if (!isSidebarNew && !isMainNew) {
      return List.of();
    }
    List<String> excluded = isSidebarNew ? List.of() : List.of(".sidebar");
    var faults = new ArrayList<String>();
    collectFaults(faults, "light", runAxe(excluded, "tag", WCAG_22_AA_TAGS));
    collectFaults(faults, "desktop", page.evaluate(LIST_OVERFLOWS_SCRIPT, ".card, .scroll"));
    page.setViewportSize(TABLET_WIDTH, HEIGHT);
    collectFaults(faults, "tablet", page.evaluate(LIST_OVERFLOWS_SCRIPT, "html, .sidebar > div"));
    setMedia(ColorScheme.DARK, PHONE_WIDTH);
    collectFaults(
        faults, "phone", page.evaluate(LIST_OVERFLOWS_SCRIPT, "html, .card, .scroll, #menu"));
    collectFaults(faults, "dark phone", runAxe(excluded, "rule", STYLE_RULES));
    setMedia(ColorScheme.LIGHT, DESKTOP_WIDTH);
    return List.copyOf(faults);
  }

  /** Saves {@code name}-light.png, {@code name}-dark.png and {@code name}-phone.png. */
  void saveScreenshots(Path directory, String name) {
    saveScreenshot(directory.resolve(name + "-light.png"));
    setMedia(ColorScheme.DARK, DESKTOP_WIDTH);
    saveScreenshot(directory.resolve(name + "-dark.png"));
    setMedia(ColorScheme.LIGHT, PHONE_WIDTH);
    saveScreenshot(directory.resolve(name + "-phone.png"));
    setMedia(ColorScheme.LIGHT, DESKTOP_WIDTH);
  }

  private void setMedia(ColorScheme colorScheme, int viewportWidth) {
    page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(colorScheme));
    page.setViewportSize(viewportWidth, HEIGHT);
  }

  private Object runAxe(List<String> excludedSelectors, String selectorType, List<String> values) {
    return page.evaluate(
        RUN_AXE_SCRIPT,
        Map.of(
            "exclude",
            excludedSelectors,
            "runOnly",
            Map.of("type", selectorType, "values", values)));
  }

  private void saveScreenshot(Path file) {
    page.screenshot(new Page.ScreenshotOptions().setFullPage(true).setPath(file));
  }

  private static void collectFaults(List<String> faults, String variant, Object scriptResult) {
    ((List<?>) scriptResult).forEach(fault -> faults.add("(" + variant + ") " + fault));
  }
}
