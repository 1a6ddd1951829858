package dev.belay.internal.dispatch.tenant;

/** Classifies an endpoint by how long its attempts typically hold a socket and a job's memory. */
enum LatencyClass {
  FAST,
  UNKNOWN,
  SLOW,

  /** Most of its attempts time out. */
  TIMING_OUT
}
