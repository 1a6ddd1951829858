package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.server.web.SubmissionDeduplicator;
import dev.belay.server.web.WebApp;
import java.net.URLEncoder;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An HTTP client for page tests, which sends one cookie and follows no redirects. */
public record CookieHttpClient(String url, String cookie) {
  private static final Pattern CSRF_PATTERN = Pattern.compile("name=\"csrf\" value=\"(\\w+)\"");
  private static final Pattern HIDDEN_FIELD_PATTERN =
      Pattern.compile("type=\"hidden\" name=\"(\\w+)\" value=\"([^\"]*)\"");

  public static CookieHttpClient signIn(String url, WebApp webApp, String token) {
    GatewayClient.Response response =
        new CookieHttpClient(url, "").post(webApp.getSignInPath(), "token=" + token);
    assertThat(response.getStatus()).isEqualTo(303);
    return new CookieHttpClient(url, response.getHeader("Set-Cookie").replaceFirst(";.*", ""));
  }

  public GatewayClient.Response get(String path) {
    return GatewayClient.sendRequest("GET", url + path, "", "Cookie", cookie);
  }

  public String readPage(String path) {
    GatewayClient.Response response = get(path);
    assertThat(response.getStatus()).as(path).isEqualTo(200);
    return response.getText();
  }

  public GatewayClient.Response post(String path, String form, String... headers) {
    String[] defaultHeaders = {
      "Cookie", cookie, "Content-Type", "application/x-www-form-urlencoded"
    };
    return GatewayClient.sendRequest(
        "POST",
        url + path,
        form,
        Stream.concat(Stream.of(defaultHeaders), Stream.of(headers)).toArray(String[]::new));
  }

  /** Posts {@code form} with a CSRF token from the home page of {@code webApp}. */
  public GatewayClient.Response postWithCsrfToken(WebApp webApp, String path, String form) {
    return post(path, "csrf=" + readCsrfToken(webApp) + "&" + form);
  }

  /** Returns the hidden fields of the form that posts to {@code action}, URL-encoded. */
  public String readHiddenFields(String pagePath, String action) {
    return parseHiddenFields(readPage(pagePath), action);
  }

  private static String parseHiddenFields(String html, String action) {
    int formIndex = html.indexOf("action=\"" + action + "\"");
    assertThat(formIndex).as("the form for %s in %s", action, html).isPositive();
    return HIDDEN_FIELD_PATTERN
        .matcher(html.substring(formIndex, html.indexOf("</form>", formIndex)))
        .results()
        .map(field -> field.group(1) + "=" + URLEncoder.encode(field.group(2), UTF_8))
        .collect(Collectors.joining("&"));
  }

  /**
   * Waits until the dry run for the confirmation page at {@code path} has finished, and returns the
   * hidden fields of the page's form, URL-encoded.
   */
  String readPreviewFields(String path) {
    String action = path.replaceFirst("\\?.*", "");
    return parseHiddenFields(
        createConditionFactory()
            .until(() -> readPage(path), html -> !html.contains("Counting the matching")),
        action);
  }

  /**
   * Returns the redirect location of a form's response, waiting for the first submission if it is
   * still running.
   */
  String awaitResultLocation(GatewayClient.Response response) {
    String location = response.getHeader("Location");
    return location.contains(SubmissionDeduplicator.RESULT_PATH)
        ? createConditionFactory()
            .until(() -> get(location), page -> page.getStatus() == 303)
            .getHeader("Location")
        : location;
  }

  String readCsrfToken(WebApp webApp) {
    return CSRF_PATTERN
        .matcher(readPage(webApp.getHomePath()))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }
}
