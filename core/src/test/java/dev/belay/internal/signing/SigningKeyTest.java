package dev.belay.internal.signing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class SigningKeyTest {
  // The first test vector of RFC 8032.
  private static final String SEED_HEX =
      "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
  private static final String PUBLIC_KEY_HEX =
      "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
  private static final String X509_PREFIX_HEX = "302a300506032b6570032100";

  private static String convertHexToBase64(String hex) {
    return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));
  }

  @Test
  void ed25519SignatureVerifiesWithPublishedPublicKey() throws Exception {
    SigningKey key =
        SigningKey.parse("whsk_" + convertHexToBase64(SEED_HEX + PUBLIC_KEY_HEX)).orElseThrow();
    assertThat(key.formatVerificationKey()).isEqualTo("whpk_" + convertHexToBase64(PUBLIC_KEY_HEX));
    assertThat(SigningKey.parse("whsk_" + convertHexToBase64(SEED_HEX))).contains(key);

    String signatureEntry = key.sign("msg_1", 1700000000, "{}".getBytes(UTF_8));
    var verifier = Signature.getInstance("Ed25519");
    verifier.initVerify(
        KeyFactory.getInstance("Ed25519")
            .generatePublic(
                new X509EncodedKeySpec(HexFormat.of().parseHex(X509_PREFIX_HEX + PUBLIC_KEY_HEX))));
    verifier.update("msg_1.1700000000.{}".getBytes(UTF_8));
    assertThat(signatureEntry).startsWith("v1a,");
    assertThat(verifier.verify(Base64.getDecoder().decode(signatureEntry.substring(4)))).isTrue();
  }

  @Test
  void validationAcceptsGeneratedKeysAndRejectsMalformedOnes() {
    for (SigningKey.Kind kind : SigningKey.Kind.values()) {
      String text = SigningKey.generateKeyText(kind);
      assertThat(SigningKey.findValidationError(text)).isEmpty();
      assertThat(SigningKey.parse(text).orElseThrow().getKind()).isEqualTo(kind);
    }
    assertThat(
            List.of(
                "",
                "whsec_",
                "whsec_c2hvcnQ=",
                "whsec_???",
                "whsk_c2hvcnQ=",
                "whpk_" + convertHexToBase64(PUBLIC_KEY_HEX),
                "whsk_" + convertHexToBase64(PUBLIC_KEY_HEX + SEED_HEX)))
        .allSatisfy(text -> assertThat(SigningKey.findValidationError(text)).isPresent());
  }
}
