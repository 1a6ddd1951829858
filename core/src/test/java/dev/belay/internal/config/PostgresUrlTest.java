package dev.belay.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://app:secret@db:5432/belay                    | db:5432/belay   | secret
          postgresql://app:p%40ss@db/belay?sslmode=require       | db/belay        | p@ss
          postgres://app:p@s/s+1?#100%@[::1]:5433/belay          | [::1]:5433/belay | p@s/s+1?#100%
          jdbc:postgresql://a:1,b:2/belay?user=app&password=x@y  | a:1,b:2/belay   | x@y
          """)
  void commonUrlFormatsAreParsed(String url, String address, String password) {
    DatabaseLocation.Postgres location = PostgresUrl.parse(url).orElseThrow();
    assertThat(location.address()).isEqualTo(address);
    assertThat(location.options())
        .containsEntry("user", new Secret("app"))
        .containsEntry("password", new Secret(password));
    assertThat(location.toString()).doesNotContain(password);
  }
}
