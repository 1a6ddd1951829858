package dev.belay.internal.ingest.event;

import java.util.List;
import java.util.Set;

/**
 * Classifies the request headers that carry a credential, assert the caller's identity, or override
 * the method or the URL. A destination that trusts its network would act on them.
 */
final class SensitiveHeaders {
  private static final Set<String> NAMES =
      Set.of(
          "cookie2",
          "proxy",
          "dpop",
          "verif-hash",
          "x-key",
          "x-session",
          "x-ssl-cert",
          "x-vercel-protection-bypass",
          "x-user",
          "x-userid",
          "x-username",
          "x-email",
          "x-role",
          "x-roles",
          "x-groups",
          "x-client-dn",
          "x-original-user",
          "x-principal",
          "x-real-user",
          "x-forwarded-email",
          "x-forwarded-group",
          "x-forwarded-groups",
          "x-forwarded-login",
          "x-forwarded-name",
          "x-forwarded-role",
          "x-forwarded-roles",
          "x-forwarded-preferred-username",
          "x-method",
          "x-http-method",
          "x-forwarded-method",
          "x-original-method",
          "x-middleware-subrequest");

  /**
   * Prefixes of sensitive names, mostly of the headers that authenticating proxies and API gateways
   * set.
   */
  private static final List<String> PREFIXES =
      List.of(
          "cf-access-",
          "cf-cert-",
          "client-cert",
          "impersonate-",
          "ngrok-auth-",
          "oidc-",
          "remote-",
          "ssl-client-",
          "tailscale-user-",
          "x-amzn-mtls-",
          "x-amzn-oidc-",
          "x-appengine-user-",
          "x-auth-",
          "x-authenticated-",
          "x-authentik-",
          "x-client-cert",
          "x-consumer-",
          "x-credential-",
          "x-forwarded-client-cert",
          "x-forwarded-tls-client-cert",
          "x-forwarded-user",
          "x-goog-authenticated-user-",
          "x-goog-iap-",
          "x-hasura-",
          "x-jwt-",
          "x-ms-client-principal",
          "x-ms-token-",
          "x-pomerium-",
          "x-remote-",
          "x-ssl-client-",
          "x-sso-",
          "x-user-",
          "x-vouch-",
          "x-webauth-");

  /** A name is sensitive if it equals one of these entries, or ends in a dash followed by one. */
  private static final List<String> LAST_WORDS =
      List.of(
          "admin-key",
          "app-key",
          "application-key",
          "assertion",
          "auth",
          "auth-key",
          "auth-user",
          "authorization-key",
          "bearer",
          "client-key",
          "functions-key",
          "jwt",
          "license-key",
          "master-key",
          "sas-key",
          "security-key",
          "shared-key",
          "subscription-key",
          "userinfo",
          "webhook-key");

  /**
   * A name is sensitive if it ends in one of these suffixes once its dashes are removed. URL
   * headers are listed because a proxy's copy of the request URL includes the query, which may hold
   * a source's token.
   */
  private static final List<String> SUFFIXES =
      List.of(
          "accesskey",
          "accesskeyid",
          "apikey",
          "authentication",
          "authorization",
          "clientcert",
          "cookie",
          "credential",
          "credentials",
          "forwardeduri",
          "forwardedurl",
          "methodoverride",
          "originalpath",
          "originaluri",
          "originalurl",
          "passphrase",
          "passwd",
          "password",
          "privatekey",
          "requesturi",
          "rewriteurl",
          "secret",
          "secretkey",
          "sessionid",
          "token",
          "unencodedurl");

  private SensitiveHeaders() {}

  /**
   * Returns whether the header is sensitive. {@code name} must be in lower case, with underscores
   * replaced by dashes.
   */
  static boolean isSensitive(String name) {
    if (name.endsWith("idempotency-token")
        || (name.contains("signature") && !name.endsWith("secret"))) {
      return false;
    }
    String compactName = name.replace("-", "");
    for (String suffix : SUFFIXES) {
      if (compactName.endsWith(suffix)) {
        return true;
      }
    }
    for (String prefix : PREFIXES) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    for (String word : LAST_WORDS) {
      int start = name.length() - word.length();
      if (name.endsWith(word) && (start == 0 || name.charAt(start - 1) == '-')) {
        return true;
      }
    }
    return NAMES.contains(name);
  }
}
