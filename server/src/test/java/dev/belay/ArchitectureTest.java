package dev.belay;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT_PACKAGE = "dev.belay";

  /**
   * Package names relative to {@link #ROOT_PACKAGE}, one layer per line. A package may depend only
   * on packages on later lines.
   */
  private static final List<List<String>> LAYERS =
      """
      cli
      cli.demo
      cli.command
      cli.importer
      cli.output
      cli.client
      server
      server.console server.portal
      server.login
      server.web server.oidc
      server.admin server.svix
      server.http
      server.config
      s3
      spring aws azure kafka rabbitmq telemetry routing.internal.script routing.internal.filter
      telemetry.internal aws.internal observability
      observability.internal
      http
      http.internal
      http.internal.server http.internal.client
      http.internal.tls
      (root)
      internal.runtime
      internal.listen
      internal.sending internal.monitoring internal.definition
      internal.preview internal.redaction
      internal.config
      internal.config.source internal.config.destination
      internal.config.yaml
      internal.alerting
      internal.metrics
      internal.operations internal.tenant internal.relay internal.retention internal.pull internal.apikey
      internal.masterkey
      internal.job internal.reconcile
      internal.reconcile.provider
      internal.ingest
      internal.ingest.verification
      internal.content
      internal.ingest.event
      internal.ingest.source
      internal.admission
      internal.dispatch
      internal.dispatch.tenant
      internal.dispatch.queue
      internal.dispatch.attempt
      relay
      inbox
      internal.store
      internal.store.tenant internal.store.monitoring internal.store.definition internal.store.access
      internal.store.masterkey
      internal.store.operations
      internal.store.retention
      internal.store.reconcile
      internal.store.ingest
      internal.store.delivery
      internal.store.sqlite internal.store.postgres
      internal.store.cluster
      internal.store.jdbc
      internal.provider internal.provider.jwt
      internal.provider.signature
      internal.provider.request
      spi.broker internal.http
      internal.lifecycle internal.destination.request operations sending monitoring
      internal.tracing
      internal.event internal.ordering internal.destination
      spi
      internal.script
      model.operations model.sending internal.concurrent internal.signing internal.access
      model config
      internal.memory
      internal.text
      internal.crypto
      """
          .lines()
          .map(line -> List.of(line.split(" ")))
          .toList();

  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages(ROOT_PACKAGE);

  @Test
  void everyPackageBelongsToLayer() {
    assertThat(CLASSES).filteredOn(javaClass -> getLayerIndex(javaClass) < 0).isEmpty();
  }

  @Test
  void packagesDependOnlyOnLowerLayers() {
    Set<String> violations = new TreeSet<>();
    for (JavaClass origin : CLASSES) {
      for (var dependency : origin.getDirectDependenciesFromSelf()) {
        JavaClass target = dependency.getTargetClass().getBaseComponentType();
        if (target.getPackageName().startsWith(ROOT_PACKAGE)
            && !target.getPackageName().equals(origin.getPackageName())
            && getLayerIndex(target) <= getLayerIndex(origin)) {
          violations.add(getRelativePackageName(origin) + " -> " + getRelativePackageName(target));
        }
      }
    }
    assertThat(violations).isEmpty();
  }

  @Test
  void onlyStoreUsesSqlStatements() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.belay.internal.store..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(Statement.class)
        .check(CLASSES);
  }

  @Test
  void onlyHttpAndServerPackagesUseVertx() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.belay.http..", "dev.belay.server..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.vertx..")
        .check(CLASSES);
  }

  /** Returns the index in {@link #LAYERS} of the class's package, or -1 if it is not listed. */
  private static int getLayerIndex(JavaClass javaClass) {
    String packageName = getRelativePackageName(javaClass);
    for (int index = 0; index < LAYERS.size(); index++) {
      if (LAYERS.get(index).contains(packageName)) {
        return index;
      }
    }
    return -1;
  }

  private static String getRelativePackageName(JavaClass javaClass) {
    String packageName = javaClass.getPackageName();
    return packageName.equals(ROOT_PACKAGE)
        ? "(root)"
        : packageName.substring(ROOT_PACKAGE.length() + 1);
  }
}
