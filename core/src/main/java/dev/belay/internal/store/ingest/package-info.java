/** Inserts events, deduplication keys and rejections. */
@NullMarked
package dev.belay.internal.store.ingest;

import org.jspecify.annotations.NullMarked;
