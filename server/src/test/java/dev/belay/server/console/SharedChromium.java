package dev.belay.server.console;

import com.microsoft.playwright.Browser;
import dev.belay.harness.Chromium;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Launches one Chromium for all test classes of a JVM. JUnit closes it after the last test. */
final class SharedChromium implements BeforeAllCallback {
  private Chromium chromium;

  @Override
  public void beforeAll(ExtensionContext context) {
    chromium =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Chromium.class, _ -> new Chromium(), Chromium.class);
  }

  Browser getBrowser() {
    return chromium.getBrowser();
  }
}
