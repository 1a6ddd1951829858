package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.masterkey.MasterKeyProofRepository;
import dev.belay.model.OperationException;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests a rolling change of the master key on several nodes that share PostgreSQL. */
class MasterKeyClusterTest {
  private static final String OLD_KEY = EncryptionKey.generateKey().reveal();
  private static final String NEW_KEY = EncryptionKey.generateKey().reveal();

  private final DatabaseLocation.Postgres database = TestPostgres.createMigratedDatabase();
  private final EncryptedSecrets secrets = new EncryptedSecrets();
  private final List<Belay> nodes = new ArrayList<>();

  @AfterEach
  void closeNodes() {
    nodes.forEach(Belay::close);
  }

  @Test
  void newKeyIsNotUsedUntilEveryNodeHasIt() {
    Belay oldNode = createNode(OLD_KEY);
    Belay firstNode = createNode(NEW_KEY, OLD_KEY);
    Belay mistypedNode = createNode(EncryptionKey.generateKey().reveal(), OLD_KEY);
    createNode();
    oldNode.start();
    mistypedNode.start();
    secrets.storeOneOfEach(firstNode, "before");
    secrets.assertReadable(oldNode);

    assertThatThrownBy(firstNode::rotateMasterKey)
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("differs on 2 running nodes");
    assertThat(firstNode.findMasterKeyRotation()).isEmpty();

    oldNode.close();
    mistypedNode.close();
    Belay secondNode = createNode(NEW_KEY, OLD_KEY);
    secrets.storeOneOfEach(secondNode, "rolled");
    firstNode.rotateMasterKey();
    firstNode.close();
    secrets.storeOneOfEach(secondNode, "during");
    finishRotation(secondNode);

    secrets.assertReadable(createNode(NEW_KEY));
  }

  @Test
  void unregisteredNodeWithOnlyOldKeyCannotWriteWithIt() throws SQLException {
    Belay staleNode = createNode(OLD_KEY);
    secrets.storeOneOfEach(staleNode, "before");
    // The registration of a frozen function or a partitioned node expires in the same way.
    queryLong("WITH deleted AS (DELETE FROM belay.nodes RETURNING 1) SELECT count(*) FROM deleted");
    Belay node = createNode(NEW_KEY, OLD_KEY);
    node.rotateMasterKey();
    finishRotation(node);

    assertThatThrownBy(() -> secrets.storeEndpoint(staleNode, "stale"))
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("master-key is missing or wrong");
    assertThat(EncryptedSecrets.runOnce(staleNode, "stale", "first")).isEqualTo("first");
    secrets.storeOneOfEach(node, "after");
    staleNode.getEngine().getDefinitions().refresh();
    assertThat(staleNode.sending().getMasterKeyError()).isPresent();
    assertThat(
            staleNode.receive("after", EmbeddedBelayTestBase.createRequest("1", "a", "k")).status())
        .isEqualTo(503);

    Belay newNode = createNode(NEW_KEY);
    secrets.assertReadable(newNode);
    assertThat(EncryptedSecrets.runOnce(newNode, "stale", "second")).isEqualTo("first");
  }

  @Test
  void rotationWaitsForTransactionThatEncryptsWithOldKey() {
    Belay writingNode = createNode(NEW_KEY, OLD_KEY);
    Belay rotatingNode = createNode(NEW_KEY, OLD_KEY);
    secrets.storeEndpoint(writingNode, "before");
    var store = writingNode.getEngine().getStore().getContext();

    CompletableFuture<?> rotation =
        store.commit(sql -> {
          new MasterKeyProofRepository(store).lockActiveProof(sql);
          var start =
              CompletableFuture.runAsync(rotatingNode::rotateMasterKey, Thread::startVirtualThread);
          waitUntilAsserted(() ->
              assertThat(
                      queryLong(
                          "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
                  .isPositive());
          assertThat(rotatingNode.findMasterKeyRotation()).isEmpty();
          return start;
        });

    rotation.join();
    assertThat(rotatingNode.findMasterKeyRotation()).isPresent();
  }

  /** Creates a node that is registered, but runs no background task until it is started. */
  private Belay createNode(String... keys) {
    BelayBuilder builder = Belay.builder().set("database", TestPostgres.formatUrl(database));
    if (keys.length > 0) {
      builder.set("master-key", String.join(",", keys));
    }
    nodes.add(builder.build());
    return nodes.getLast();
  }

  private static void finishRotation(Belay node) {
    node.start();
    waitUntilAsserted(
        () -> assertThat(node.findMasterKeyRotation().orElseThrow().finishedAt()).isNotNull());
  }

  private long queryLong(String query) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(database).getConnection();
        var statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }
}
