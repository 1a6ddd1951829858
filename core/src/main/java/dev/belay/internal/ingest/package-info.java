/** Runs a webhook request through verification, event creation and admission. */
@NullMarked
package dev.belay.internal.ingest;

import org.jspecify.annotations.NullMarked;
