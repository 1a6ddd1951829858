/** Records for search, bulk actions, status and monitoring. */
@NullMarked
package dev.belay.model.operations;

import org.jspecify.annotations.NullMarked;
