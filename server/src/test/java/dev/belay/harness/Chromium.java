package dev.belay.harness;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Launches the locally installed Chromium, with third-party cookies blocked, and all hosts but
 * 127.0.0.1 and localhost too. No browser is downloaded.
 */
public final class Chromium implements AutoCloseable {
  /**
   * The WebUI features start a renderer for each window's address bar, even when headless. This
   * flag replaces Playwright's own, so it repeats the features of that one that matter here.
   */
  private static final String DISABLED_FEATURES =
      "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
          + "WebUIReloadButton,PreloadTopChromeWebUI,AvoidUnnecessaryBeforeUnloadCheckSync,"
          + "DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,PaintHolding,Translate,"
          + "OptimizationHints,NetworkTimeServiceQuerying";

  private final Playwright playwright =
      Playwright.create(
          new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
  private final Browser browser =
      playwright
          .chromium()
          .launch(
              new BrowserType.LaunchOptions()
                  .setExecutablePath(findExecutable().orElseThrow())
                  .setArgs(
                      List.of(
                          "--disable-gpu",
                          "--disable-quic",
                          "--no-first-run",
                          "--test-third-party-cookie-phaseout",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-sync",
                          DISABLED_FEATURES,
                          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")));

  public static Optional<Path> findExecutable() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(directory -> Path.of(directory, "chromium"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public static boolean isInstalled() {
    return findExecutable().isPresent();
  }

  public Browser getBrowser() {
    return browser;
  }

  @Override
  public void close() {
    playwright.close();
  }
}
