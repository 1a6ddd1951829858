package dev.belay.testing;

import dev.belay.internal.store.FaultInjectingDatabase;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Provides a simulated engine and fake receivers on virtual time. Each test runs once per {@link
 * DatabaseKind}.
 */
@ParameterizedClass
@EnumSource(DatabaseKind.class)
public abstract class VirtualTimeTestBase {
  @Parameter protected DatabaseKind databaseKind;

  protected final VirtualScheduler clock = new VirtualScheduler();
  protected final FakeReceiver receiver = new FakeReceiver(clock);
  protected final FakeReceiver otherReceiver = new FakeReceiver(clock);
  protected final FakeEndpointResolver endpointResolver = new FakeEndpointResolver(clock);
  protected FaultInjectingDatabase database;
  protected SimulatedEngine engine;

  @BeforeEach
  void createEngine() {
    database = new FaultInjectingDatabase(databaseKind.openDatabase());
    engine =
        new SimulatedEngine(
            clock, database, new SplittableRandom(1), receiver, otherReceiver, endpointResolver);
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  protected TestDestinationBuilder createAppDestination() {
    return new TestDestinationBuilder("app", receiver);
  }
}
