package dev.belay.bench;

import java.util.LinkedHashMap;

/** Runs benchmarks by name. See bench/run. */
public final class BenchmarkMain {
  private interface Benchmark {
    void run() throws Exception;
  }

  private BenchmarkMain() {}

  public static void main(String[] names) throws Exception {
    var benchmarksByName = new LinkedHashMap<String, Benchmark>();
    benchmarksByName.put(
        "sqlite",
        () ->
            ThroughputBenchmark.compareWithBullmq(
                new LoadProfile(50_000), new LoadProfile(100_000)));
    benchmarksByName.put(
        "sqlite-16k",
        () ->
            ThroughputBenchmark.compareWithBullmq(
                new LoadProfile(10_000).bodyBytes(16_384),
                new LoadProfile(20_000).bodyBytes(16_384)));
    benchmarksByName.put(
        "latency",
        () ->
            ThroughputBenchmark.compareWithBullmq(
                new LoadProfile(50_000), new LoadProfile(20_000).ratePerSecond(2_000)));
    benchmarksByName.put("postgres", ThroughputBenchmark::compareWithGraphile);
    benchmarksByName.put("against-jar", JarComparison::compareWithOtherJar);
    benchmarksByName.put("variants", ThroughputBenchmark::compareConfigurations);
    benchmarksByName.put("routing", () -> ThroughputBenchmark.compareContentRules(1 << 10));
    benchmarksByName.put("routing-12k", () -> ThroughputBenchmark.compareContentRules(12 << 10));
    benchmarksByName.put("managed", ManagedSourcesBenchmark::run);
    benchmarksByName.put("pull", PullBenchmark::run);
    benchmarksByName.put("brokers", BrokerBenchmark::run);
    benchmarksByName.put("reconcile", ReconcileBenchmark::run);
    benchmarksByName.put("shapes", ThroughputBenchmark::compareWorkloads);
    benchmarksByName.put(
        "start-up",
        () ->
            new BenchmarkComparison()
                .addCandidate("belay", OperationsBenchmark::measureStartup)
                .run());
    benchmarksByName.put(
        "overload",
        () ->
            new BenchmarkComparison()
                .addCandidate("database-bound", OverloadBenchmark::measureDatabaseOverload)
                .addCandidate("processor-bound", OverloadBenchmark::measureCpuOverload)
                .run());
    benchmarksByName.put("backlog", createSingleRoundBenchmark(OverloadBenchmark::measureBacklog));
    benchmarksByName.put(
        "stuck-key", createSingleRoundBenchmark(OverloadBenchmark::measureStuckKey));
    benchmarksByName.put(
        "replay", createSingleRoundBenchmark(OperationsBenchmark::measureReplayAndRetention));
    benchmarksByName.put(
        "steady-size", createSingleRoundBenchmark(OverloadBenchmark::measureSteadyStateSize));
    benchmarksByName.put("contains", BodySearchBenchmark::run);
    benchmarksByName.put("export", ExportBenchmark::run);
    benchmarksByName.put("erasure", ErasureBenchmark::run);
    benchmarksByName.put("filling", LargeDatabaseBenchmark::run);
    benchmarksByName.put(
        "across-nodes", createSingleRoundBenchmark(ClusterBenchmark::measureCrossNodeDelivery));
    benchmarksByName.put(
        "endurance", createSingleRoundBenchmark(ClusterBenchmark::measureSustainedThroughput));
    for (String name : names) {
      if (!benchmarksByName.containsKey(name)) {
        throw new IllegalArgumentException(
            "Unknown benchmark \"%s\". Choose from %s.".formatted(name, benchmarksByName.keySet()));
      }

      benchmarksByName.get(name).run();
    }
  }

  private static Benchmark createSingleRoundBenchmark(BenchmarkComparison.Candidate candidate) {
    return () -> new BenchmarkComparison().addCandidate("belay", candidate).run(1);
  }
}
