package dev.belay;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.belay.model.ExternallyNamed;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks the external names of enum constants, which are stored data or wire format. Names may be
 * added to the expected list, but an existing name must never change.
 */
class ExternalNamesTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.belay");

  /** One line per enum, with its constants in declaration order. */
  private static final String EXPECTED_NAMES =
      """
      all ingress delivery
      WAKE REFRESH RETRY PAUSES TENANT
      received duplicates conflicts untyped refused unauthorized unavailable delivered failed dead latency_ms attempt_ms backlog
      BLANK PURGE ABANDON RECOVER REPLAY_MISSING BULK_REPLAY
      replay discard erase reconcile
      selecting erasing erasing-notifications reindexing purging
      source destination
      endpoints definitions kept_answers transformations
      metrics viewer operator publisher consumer admin
      api-key.create api-key.revoke session.create session.revoke master-key.rotate replay.start discard.start backfill.start erasure.start reconciliation.start action.cancel destination.pause destination.resume destination.retry source.create source.update source.delete destination.create destination.update destination.delete tenant.create tenant.update tenant.delete endpoint.create endpoint.update endpoint.delete endpoint.rotate-secret endpoint.update-headers endpoint.update-transformation endpoint.update-oauth endpoint.update-tls endpoint.rotate-token endpoint.recover endpoint.replay integration.create integration.update integration.delete integration.rotate-key message.broadcast event-type.create event-type.update event-type.delete message.resend message.erase response.erase portal-link.create portal-link.revoke body.read body.search secret.read export.read backup.read
      replayed recovered
      stale schema-violation endpoint-disabled endpoint-disabled-holding-key filter-failed transform-failed
      pending held delivered dead skipped discarded
      standard svix both
      skip dead deliver
      send skip dead invalid
      hold continue
      hmac ed25519
      VIEW VIEW_SECRET MANAGE_SECRET CREATE_ATTEMPTS MANAGE_ENDPOINT MANAGE_TRANSFORMATIONS
      success pending fail sending canceled
      hmac-sha256 hmac-sha1 hmac-sha512 ed25519 ecdsa-sha256 rsa-sha256 rsa-sha1 token jwt bearer-jwt none
      HS256 HS384 HS512 RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA
      hex base64 base64url text
      text html hex base64 whsec whpk
      seconds milliseconds rfc3339 any
      all source destination chore
      good warn bad info plain
      delivery-rate retry-backlog dead-letters destination-unreachable no-success source-silent missed-events reconciliation-failed signature-failures conflicts unreadable-type unrouted-events unknown-destination unserved-work missing-outcomes low-disk unavailable database config-reload-failed master-key retention-lag tenants-failing messages-exhausted endpoints-disabled alert-channel
      paused resumed retried replayed discarded cancelled erasure_cancelled reconciliation_cancelled nothing_to_cancel source_added destination_added definition_saved routing_saved definition_deleted secret_adopted key_revoked key_already_created added polling_added saved deleted rotated replaced token_rotated token_replaced tested recovering nothing_to_recover resent
      verdict event_id delivery_id source destination type provider_event_id dedupe_key tenant_id aggregate_id signature_verified deliveries bytes status cause error peer retry_count retry_in_ms ingress_latency_ms queue_enqueue_latency_ms queue_wait_ms worker_processing_latency_ms dead_letter_reason final_business_outcome trace_id
      transformation oauth mtls ca destination integration operational-webhook
      clientSecretBasic clientSecretPost clientSecretJwt
      failed retrying pending delivered cancelled
      endpoint.recover endpoint.replay endpoint.bulk-replay message.broadcast
      auto light dark
      clientCredentials refreshToken
      endpoint.created endpoint.updated endpoint.deleted endpoint.enabled endpoint.disabled message.attempt.failing message.attempt.exhausted message.attempt.recovered background_task.finished
      """;

  @Test
  void externalNamesAreUnchanged() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.isEnum() && type.isAssignableTo(ExternallyNamed.class))
                .map(ExternalNamesTest::joinExternalNames))
        .containsExactlyInAnyOrderElementsOf(EXPECTED_NAMES.lines().toList());
  }

  @Test
  void noCodeReadsAnEnumConstantsJavaName() {
    noClasses()
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it is an enum's name() or valueOf()", ExternalNamesTest::usesJavaName))
        .check(CLASSES);
  }

  private static boolean usesJavaName(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    return owner.isAssignableTo(Enum.class)
        && !(access.getTarget() instanceof AccessTarget.FieldAccessTarget)
        && Set.of("name", "valueOf").contains(access.getName())
        // Ignore the call inside the valueOf method that the compiler generates for each enum.
        && !access.getOrigin().getName().equals("valueOf");
  }

  private static String joinExternalNames(JavaClass type) {
    return Stream.of(type.reflect().getEnumConstants())
        .map(constant -> ((ExternallyNamed) constant).getExternalName())
        .collect(joining(" "));
  }
}
