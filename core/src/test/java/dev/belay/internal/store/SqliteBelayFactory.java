package dev.belay.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.nio.file.Path;

/** Creates a Belay with one source and one handler, for tests of its data directory. */
public final class SqliteBelayFactory {
  private SqliteBelayFactory() {}

  public static BelayBuilder createBuilder(Path directory) {
    return Belay.builder()
        .set("database", directory.toString())
        .source("in", source -> source.provider("none").to("app"))
        .handler("app", _ -> null);
  }

  /** Returns the response's status. */
  public static int sendEvent(Belay belay) {
    return belay.receive("in", Request.post(Headers.NONE, "{}".getBytes(UTF_8))).status();
  }
}
