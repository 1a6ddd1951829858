/** The admin API, under {@code /admin/v1}. */
@NullMarked
package dev.belay.server.admin;

import org.jspecify.annotations.NullMarked;
