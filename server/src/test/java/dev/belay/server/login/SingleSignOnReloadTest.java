package dev.belay.server.login;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.testing.FakeProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SingleSignOnReloadTest extends SingleSignOnTestBase {
  @Test
  void hungProviderDelaysNoTokenSignInAndReloadEndsUserSessions() throws JOSEException {
    // Loads the console's classes, so that the steps below finish within the provider's timeout.
    createClient().submitToken(TestConfig.ADMIN_TOKEN);
    provider.responseSignal = new CompletableFuture<>();
    List<CompletableFuture<Response>> blockedRequests =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> submitStartForm(createClient(), ""), Thread::startVirtualThread))
            .limit(4)
            .toList();
    createConditionFactory().until(() -> provider.requestPaths.size() == 4);
    SignInClient admin = createClient();
    admin.submitToken(TestConfig.ADMIN_TOKEN);
    assertThat(admin.isSignedIn()).isTrue();
    assertThat(blockedRequests).noneMatch(CompletableFuture::isDone);
    provider.responseSignal.complete(null);

    SignInClient user = createClient();
    signIn(user, provider::signToken);
    assertThat(user.isSignedIn()).isTrue();
    try (var proxy = new FakeProxy()) {
      TestConfig.writeConfig(
          directory, createYaml().replace("support: viewer, ", "") + "proxy: " + proxy.getUrl());
      createConditionFactory().until(() -> !user.isSignedIn());
      assertThat(signIn(user, provider::signToken).getStatus()).isEqualTo(403);
      assertThat(proxy.getRequests()).as("discovery, token and keys").hasSize(3);

      TestConfig.writeConfig(directory, createYaml() + "    proxy: off\nproxy: " + proxy.getUrl());
      // The old session is valid again, because the roles are the same as when it was created.
      createConditionFactory().until(user::isSignedIn);
      assertThat(signIn(user, provider::signToken).getStatus()).isEqualTo(200);
      assertThat(proxy.getRequests()).hasSize(3);
    }

    TestConfig.writeConfig(directory, createYaml().replaceFirst("(?s)  oidc:.*", ""));
    createConditionFactory()
        .until(() -> !user.get("/console/sign-in").getText().contains("single sign-on"));
    assertThat(submitStartForm(user, "").getStatus()).isEqualTo(404);
    assertThat(admin.isSignedIn()).isTrue();
  }
}
