package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Tenant;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Finds tenants by parts of their name, uid or ID. A search scans the table once at most. */
public final class TenantSearch {
  /** The limit of a search text, in characters. A name or a uid can be found by any part of it. */
  public static final int MAX_TEXT_LENGTH = 256;

  private static final String ID_PREFIX = "app_";
  private static final int MAX_ASCII = 0x7F;

  private final StoreContext store;

  TenantSearch(StoreContext store) {
    this.store = store;
  }

  /**
   * Returns the tenants whose name or uid contains every word of {@code text}, in any case, ordered
   * by ID. A word that starts like an ID is also compared with the ID. Blocks.
   *
   * @param unhealthyOnly omits the tenants that have no failing endpoint and none that Belay has
   *     disabled
   * @throws OperationException if {@code text} is longer than {@link #MAX_TEXT_LENGTH}
   */
  public Page<Tenant> search(String text, boolean unhealthyOnly, PageRequest pageRequest) {
    if (text.codePointCount(0, text.length()) > MAX_TEXT_LENGTH) {
      throw OperationException.invalid(
          "The search text is over the limit of " + MAX_TEXT_LENGTH + " characters.");
    }
    var query = new QueryBuilder("SELECT " + TenantRepository.COLUMNS + " FROM belay.tenants t");
    if (unhealthyOnly) {
      query.where(
          """
          t.id IN (SELECT p.tenant FROM belay.endpoints p
                   WHERE p.failing_since IS NOT NULL OR p.disabled_reason IS NOT NULL)
          """);
    }
    for (String word : Normalizer.normalize(text, Normalizer.Form.NFC).split("(?U)\\s+", -1)) {
      if (!word.isEmpty()) {
        addWordCondition(query, word);
      }
    }
    return store
        .reader()
        .read(sql ->
            query.queryPage(sql, "t.id", pageRequest, TenantRepository::readTenant, Tenant::id));
  }

  /**
   * SQLite's {@code lower} folds only ASCII, and PostgreSQL's depends on the collation. So both
   * fold ASCII, and each other letter of {@code word} is folded by a {@code replace}.
   */
  private static void addWordCondition(QueryBuilder query, String word) {
    String foldedWord = foldCase(word);
    var expression = new StringBuilder("t.name || ' ' || coalesce(t.uid, '')");
    if (foldedWord.startsWith(ID_PREFIX)) {
      expression.append(" || ' ' || t.id");
    }
    var values = new ArrayList<String>();
    for (int codePoint :
        word.codePoints().flatMap(TenantSearch::listCaseVariants).distinct().toArray()) {
      String variant = Character.toString(codePoint);
      if (codePoint > MAX_ASCII && !variant.equals(foldCase(variant))) {
        expression.insert(0, "replace(").append(", ?, ?)");
        values.addAll(List.of(variant, foldCase(variant)));
      }
    }
    values.add("%" + foldedWord.replaceAll("[!%_]", "!$0") + "%");
    query.where("lower(" + expression + ") LIKE ? ESCAPE '!'", values.toArray());
  }

  private static IntStream listCaseVariants(int codePoint) {
    return IntStream.of(codePoint, Character.toUpperCase(codePoint));
  }

  private static String foldCase(String text) {
    int[] codePoints = text.codePoints().map(Character::toLowerCase).toArray();
    return new String(codePoints, 0, codePoints.length);
  }
}
