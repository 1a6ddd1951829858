package dev.belay.cli;

import dev.belay.testing.TestPostgres;

class ExportPostgresTest extends ExportContract {
  @Override
  String createYaml() {
    return SOURCES + "database: " + TestPostgres.formatUrl(TestPostgres.createMigratedDatabase());
  }
}
