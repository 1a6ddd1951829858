package dev.belay.server.access;

import dev.belay.harness.GatewayClient.Response;
import dev.belay.server.console.CookieHttpClient;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Follows the console's links, redirects and search forms, and collects the forms that post. */
final class ConsoleCrawler {
  /** Bounds the pages that differ only in their query's values and their resource's name. */
  private static final int MAX_SIMILAR_PAGES = 3;

  private static final Pattern LINK =
      Pattern.compile(
          "<(?:a [^>]*?href|form (?![^>]*method=\"post\")[^>]*?action)=\"([/?][^\"#]*)");
  private static final Pattern POST_FORM =
      Pattern.compile("(?s)<form [^>]*?method=\"post\".*?</form>");
  private static final Pattern FORM_TARGET = Pattern.compile(" (?:form)?action=\"([^\"]*)");

  /** Enter in a text field also submits a form. */
  private static final Pattern SUBMIT_CONTROL =
      Pattern.compile(
          "<button(?![^>]*type=\"button\")|<input(?![^>]*type=\"(?:hidden|radio|checkbox)\")");

  final Map<String, Response> responsesByUrl = new LinkedHashMap<>();
  final Set<String> postTargets = new TreeSet<>();

  private final Deque<String> pendingUrls = new ArrayDeque<>(List.of("/console"));
  private final Set<String> seenUrls = new HashSet<>(pendingUrls);
  private final Map<String, Integer> pageCountsByShape = new HashMap<>();

  ConsoleCrawler(CookieHttpClient client) {
    while (!pendingUrls.isEmpty()) {
      String url = pendingUrls.remove();
      Response response = client.get(url);
      responsesByUrl.put(url, response);
      Stream.concat(
              Stream.ofNullable(response.getHeader("Location")), findUrls(LINK, response.getText()))
          .map(link -> link.startsWith("?") ? url.replaceFirst("\\?.*", "") + link : link)
          .forEach(this::enqueueUrl);
      POST_FORM
          .matcher(response.getText())
          .results()
          .map(MatchResult::group)
          .filter(SUBMIT_CONTROL.asPredicate())
          .flatMap(form -> findUrls(FORM_TARGET, form))
          .forEach(postTargets::add);
    }
  }

  private void enqueueUrl(String url) {
    String shape = url.replaceAll("=[^&]*|(?<=/(?:sources|destinations)/)[^_/?][^/?]*(?=[/?])", "");
    if (seenUrls.add(url) && pageCountsByShape.merge(shape, 1, Integer::sum) <= MAX_SIMILAR_PAGES) {
      pendingUrls.add(url);
    }
  }

  private static Stream<String> findUrls(Pattern pattern, String html) {
    return pattern.matcher(html).results().map(match -> match.group(1).replace("&amp;", "&"));
  }
}
