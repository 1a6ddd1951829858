package dev.belay.internal.redaction;

/** Redacts a delivery's failure reason, which may quote a URL or a script's variables. */
public record FailureReasonRedactor(boolean canReadSecrets) {
  public String redactReason(String reason) {
    return canReadSecrets ? reason : DiagnosticRedactor.redactFailure(reason);
  }
}
