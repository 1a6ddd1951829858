package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiClient;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import tools.jackson.databind.JsonNode;

/**
 * Runs one import. It compares each resource in Svix with Belay's and writes only the differences,
 * so a run also completes an interrupted one. It keeps the applications' ids in memory, and the
 * settings of only those that are being imported.
 */
public final class SvixImporter {
  private final ImportContext context;
  private final EventTypeImporter eventTypes;
  private final OperationalEndpointImporter operationalEndpoints;
  private final ApplicationImporter applications;

  public SvixImporter(
      SendingApiClient svix,
      Set<SvixFeature> unusedFeatures,
      SendingApiClient belay,
      SecretsFile secrets,
      ImportState state,
      ImportReport report) {
    context =
        new ImportContext(
            new SvixReader(svix, unusedFeatures, report),
            new BelayTarget(belay, report.isDryRun()),
            secrets,
            state,
            report);
    eventTypes = new EventTypeImporter(context);
    operationalEndpoints = new OperationalEndpointImporter(context);
    applications =
        new ApplicationImporter(
            context,
            new EndpointWriter(
                context,
                ImportReport.Kind.ENDPOINTS,
                addedTypes -> {
                  operationalEndpoints.suppressEndpointEvents();
                  eventTypes.unarchiveTypes(addedTypes);
                }));
  }

  /** Throws if a server is unusable, or if a list of event types or applications is incomplete. */
  public void importAll(int concurrency) {
    // Fails before any write if Belay is unreachable, rejects the token, or is too old.
    context.belay().client().get("/operational-webhook/endpoint?limit=1");
    eventTypes.importEventTypes();
    operationalEndpoints.readEndpoints();
    Set<String> svixIds = importApplications(concurrency);
    disableDeletedApplications(svixIds);
    eventTypes.restoreArchivedTypes();
    operationalEndpoints.importEndpoints();
    for (String location : context.secrets().listUnusedLocations()) {
      context.report().addProblem(location, "no imported endpoint has this entry's id");
    }
  }

  private Set<String> importApplications(int concurrency) {
    var ids = new HashSet<String>();
    var permits = new Semaphore(concurrency);
    var failures = new ConcurrentLinkedQueue<RuntimeException>();
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (JsonNode application : context.svix().listItems("/app", Map.of())) {
        permits.acquireUninterruptibly();
        if (!failures.isEmpty()) {
          break;
        }
        if (!ids.add(SvixReader.requireId(application))) {
          permits.release();
          continue;
        }
        executor.execute(() -> {
          try {
            applications.importApplication(application);
          } catch (RuntimeException exception) {
            failures.add(exception);
          } finally {
            permits.release();
          }
        });
      }
    }
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
    return ids;
  }

  private void disableDeletedApplications(Set<String> svixIds) {
    int belayOnlyCount = 0;
    for (JsonNode application : context.belay().client().listItems("/app", Map.of())) {
      String id = application.path("id").asString();
      if (svixIds.contains(id)) {
        continue;
      }
      if (context.state().containsId(id)) {
        applications.disableDeletedApplication(id);
      } else {
        belayOnlyCount++;
      }
    }
    if (belayOnlyCount > 0) {
      context
          .report()
          .printNotice(
              "Applications left unchanged, because neither Svix nor %s lists them: %d"
                  .formatted(context.state().getFile(), belayOnlyCount));
    }
  }
}
