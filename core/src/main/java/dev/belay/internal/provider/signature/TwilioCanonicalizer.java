package dev.belay.internal.provider.signature;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.provider.request.FormParser;
import dev.belay.internal.provider.request.JsonStreams;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.ValueLocation;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Builds the text that Twilio signs: the URL and a form's decoded fields, or for JSON a URL that
 * includes the body's hash.
 */
public final class TwilioCanonicalizer {
  private static final ValueLocation BODY_HASH_PARAMETER = ValueLocation.parse("query:bodySHA256");
  private static final Pattern URL_PARTS =
      Pattern.compile("(https?://[^/?]+?)(:\\d+)?([/?].*)?", Pattern.DOTALL);

  private static final int MAX_PERMUTED_PARAMETERS = 4;
  private static final int MAX_REORDERED_BYTES = 8 << 10;

  private TwilioCanonicalizer() {}

  /** Returns the query that Twilio adds for a JSON body, or null for a form. */
  public static @Nullable String createBodyHashQuery(byte[] body) {
    return JsonStreams.startsWithObjectOrArray(body)
        ? BODY_HASH_PARAMETER.name() + "=" + hashBody(body)
        : null;
  }

  /**
   * Returns the signed text that follows the URL, or null if the body does not match the hash in
   * the URL or has too many fields.
   */
  static @Nullable String buildSignedFields(ParsedRequest request) {
    String hash = request.findFirstValue(BODY_HASH_PARAMETER);
    if (hash != null) {
      return hash.equals(hashBody(request.getRequest().body())) ? "" : null;
    }
    Map<String, List<String>> form = FormParser.parse(new String(request.getContent(), UTF_8));
    if (form == null) {
      return null;
    }
    var text = new StringBuilder();
    for (var field : new TreeMap<>(form).entrySet()) {
      for (String value : new TreeSet<>(field.getValue())) {

        text.append(field.getKey()).append(value);
      }
    }
    return text.toString();
  }

  /**
   * Returns the equivalent forms of {@code urls}: Twilio signs with or without the port, and
   * proxies differ on escaping an apostrophe.
   */
  static List<String> listUrlForms(List<String> urls) {
    var urlForms = new LinkedHashSet<String>();
    for (String url : urls) {
      for (String urlForm : List.of(url, url.replace("%27", "'"), url.replace("'", "%27"))) {
        urlForms.add(urlForm);
        Matcher matcher = URL_PARTS.matcher(urlForm);
        if (matcher.matches()) {
          String defaultPort = urlForm.startsWith("https") ? ":443" : ":80";
          urlForms.add(
              matcher.group(1)
                  + (matcher.group(2) == null ? defaultPort : "")
                  + Objects.toString(matcher.group(3), ""));
        }
      }
    }
    return List.copyOf(urlForms);
  }

  /**
   * Returns {@code urls} with their query parameters in other orders, since Twilio may sign one
   * order and send another. Each URL costs a pass over the request, so none is returned for a large
   * request, and only the sorted and the reversed order for a query with many parameters.
   */
  static List<String> listUrlsWithReorderedQuery(List<String> urls, int bodyLength) {
    var reorderedUrls = new ArrayList<String>();
    for (String url : urls) {
      int queryIndex = url.indexOf('?') + 1;
      if (queryIndex > 0 && url.length() + bodyLength <= MAX_REORDERED_BYTES) {
        for (List<String> permutation :
            listPermutations(List.of(url.substring(queryIndex).split("&", -1)))) {
          reorderedUrls.add(url.substring(0, queryIndex) + String.join("&", permutation));
        }
      }
    }
    reorderedUrls.removeAll(urls);
    return reorderedUrls;
  }

  private static List<List<String>> listPermutations(List<String> pairs) {
    // Never reorder a query with a repeated name: the order of those values is significant, so the
    // signature must protect it.
    if (pairs.stream().map(pair -> pair.split("=", 2)[0]).distinct().count() < pairs.size()) {
      return List.of();
    }
    if (pairs.size() > MAX_PERMUTED_PARAMETERS) {
      return List.of(pairs.stream().sorted().toList(), pairs.reversed());
    }
    if (pairs.size() == 1) {
      return List.of(pairs);
    }
    var permutations = new ArrayList<List<String>>();
    for (List<String> tailPermutation : listPermutations(pairs.subList(1, pairs.size()))) {
      for (int index = 0; index < pairs.size(); index++) {
        var permutation = new ArrayList<>(tailPermutation);
        permutation.add(index, pairs.getFirst());
        permutations.add(permutation);
      }
    }
    return List.copyOf(permutations);
  }

  private static String hashBody(byte[] body) {
    return HexFormat.of().formatHex(Sha256.hashBytes(body));
  }
}
