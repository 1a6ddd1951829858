package dev.belay.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The first form in a page's main element, which is submitted as by a browser without scripts. */
public record HtmlForm(
    CookieHttpClient client, String action, Map<String, List<String>> valuesByName) {
  private static final String ATTRIBUTES = "((?:[^>\"]++|\"[^\"]*+\")*+)";
  private static final Pattern CONTROL_PATTERN =
      Pattern.compile(
          "(?s)<input%1$s>|<textarea%1$s>\n?(.*?)</textarea>|<select%1$s>.*?<option value=\"([^\"]*)\" selected"
              .formatted(ATTRIBUTES));

  public static HtmlForm load(CookieHttpClient client, String path) {
    return parse(client, client.readPage(path));
  }

  public static HtmlForm parse(CookieHttpClient client, String html) {
    int startIndex = html.indexOf("<form method=\"post\"", html.indexOf("<main"));
    assertThat(startIndex).as("a form in %s", html).isPositive();
    String formHtml = html.substring(startIndex, html.indexOf("</form>", startIndex));
    var form = new HtmlForm(client, readAttribute(formHtml, "action"), new LinkedHashMap<>());
    CONTROL_PATTERN
        .matcher(formHtml)
        .results()
        .forEach(control -> {
          String input = control.group(1);
          if (input == null) {
            int group = control.group(2) == null ? 4 : 2;
            form.add(
                readAttribute(control.group(group), "name"), unescape(control.group(group + 1)));
          } else if (!readAttribute(input, "type").matches("checkbox|radio")
              || input.contains(" checked")) {
            form.add(readAttribute(input, "name"), readAttribute(input, "value"));
          }
        });
    return form;
  }

  /** Returns the text of the page's main element, without markup and with single spaces. */
  public static String extractText(String html) {
    return unescape(html.substring(html.indexOf("<main")).replaceAll("<" + ATTRIBUTES + ">", ""))
        .replaceAll("\\s+", " ");
  }

  public String get(String name) {
    return String.join(",", valuesByName.getOrDefault(name, List.of()));
  }

  public HtmlForm set(String name, String... values) {
    valuesByName.put(name, new ArrayList<>(List.of(values)));
    return this;
  }

  public GatewayClient.Response submit() {
    return client.post(
        action,
        valuesByName.entrySet().stream()
            .flatMap(field ->
                field.getValue().stream()
                    .map(value ->
                        field.getKey()
                            + "="
                            + URLEncoder.encode(value.replace("\n", "\r\n"), UTF_8)))
            .collect(Collectors.joining("&")));
  }

  /** Submits the form, asserts that it is accepted, and returns the location of the redirect. */
  public String submitAndGetLocation() {
    GatewayClient.Response response = submit();
    assertThat(response.getStatus()).as(() -> extractText(response.getText())).isEqualTo(303);
    return response.getHeader("Location");
  }

  /** Submits the form, and returns the HTML of the response, which must have that status. */
  public String submitAndReadPage(int expectedStatus) {
    GatewayClient.Response response = submit();
    assertThat(response.getStatus())
        .as(() -> extractText(response.getText()))
        .isEqualTo(expectedStatus);
    return response.getText();
  }

  private void add(String name, String value) {
    valuesByName.computeIfAbsent(name, _ -> new ArrayList<>()).add(value);
  }

  private static String readAttribute(String html, String name) {
    Matcher matcher = Pattern.compile(" " + name + "=\"([^\"]*)\"").matcher(html);
    return matcher.find() ? unescape(matcher.group(1)) : "";
  }

  private static String unescape(String html) {
    return html.replace("&#34;", "\"")
        .replace("&#39;", "'")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&");
  }
}
