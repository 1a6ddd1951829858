package dev.belay.test;

import dev.belay.internal.provider.jwt.JwsPublicKey;
import dev.belay.internal.provider.signature.JwsAlgorithm;
import dev.belay.internal.provider.signature.PublicVerificationKey;
import dev.belay.internal.provider.signature.SignatureAlgorithm;
import dev.belay.internal.provider.signature.VerificationKey;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A key pair that replaces a provider's. Belay's own verifier checks its signatures. */
record GeneratedKey(
    String signatureName,
    @Nullable PSSParameterSpec pssParameters,
    PrivateKey privateKey,
    VerificationKey publicKey)
    implements VerificationKey.Shared {
  /** Generating an RSA key is slow, so all tests share one. */
  private static final Map<String, KeyPair> KEY_PAIRS_BY_TYPE = new ConcurrentHashMap<>();

  static GeneratedKey create(SignatureAlgorithm algorithm) {
    KeyPair pair =
        getKeyPair(
            switch (algorithm) {
              case ED25519 -> "Ed25519";
              case ECDSA_SHA256 -> "secp256r1";
              default -> "RSA";
            });
    return new GeneratedKey(
        algorithm.getJcaName(),
        null,
        pair.getPrivate(),
        new PublicVerificationKey(algorithm, pair.getPublic()));
  }

  static GeneratedKey create(JwsAlgorithm algorithm) {
    KeyPair pair =
        getKeyPair(
            switch (algorithm) {
              case EDDSA -> "Ed25519";
              case ES256 -> "secp256r1";
              case ES384 -> "secp384r1";
              case ES512 -> "secp521r1";
              default -> "RSA";
            });
    String digestBits = algorithm.getExternalName().substring(2);
    String signatureName =
        switch (algorithm) {
          case EDDSA -> "Ed25519";
          case ES256, ES384, ES512 -> "SHA" + digestBits + "withECDSAinP1363Format";
          case PS256, PS384, PS512 -> "RSASSA-PSS";
          default -> "SHA" + digestBits + "withRSA";
        };
    return new GeneratedKey(
        signatureName,
        signatureName.equals("RSASSA-PSS") ? createPssParameters(digestBits) : null,
        pair.getPrivate(),
        new JwsPublicKey(algorithm, pair.getPublic()));
  }

  @Override
  public byte[] sign(List<byte[]> message) {
    try {
      Signature signer = Signature.getInstance(signatureName);
      if (pssParameters != null) {
        signer.setParameter(pssParameters);
      }
      signer.initSign(privateKey);
      for (byte[] segment : message) {
        signer.update(segment);
      }
      return signer.sign();
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException("Signing with " + signatureName + " failed.", exception);
    }
  }

  @Override
  public boolean verifyAny(List<byte[]> message, List<byte[]> signatures) {
    return publicKey.verifyAny(message, signatures);
  }

  /** RFC 7518 requires a salt as long as the digest. */
  private static PSSParameterSpec createPssParameters(String digestBits) {
    String digest = "SHA-" + digestBits;
    return new PSSParameterSpec(
        digest, "MGF1", new MGF1ParameterSpec(digest), Integer.parseInt(digestBits) / Byte.SIZE, 1);
  }

  private static KeyPair getKeyPair(String keyType) {
    return KEY_PAIRS_BY_TYPE.computeIfAbsent(
        keyType,
        _ ->
            switch (keyType) {
              case "RSA" ->
                  generateKeyPair(
                      "RSA", new RSAKeyGenParameterSpec(2048, RSAKeyGenParameterSpec.F4));
              case "Ed25519" -> generateKeyPair("Ed25519", NamedParameterSpec.ED25519);
              default -> generateKeyPair("EC", new ECGenParameterSpec(keyType));
            });
  }

  private static KeyPair generateKeyPair(String algorithm, AlgorithmParameterSpec parameters) {
    try {
      var generator = KeyPairGenerator.getInstance(algorithm);
      generator.initialize(parameters);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException("Generating a key for " + algorithm + " failed.", exception);
    }
  }
}
