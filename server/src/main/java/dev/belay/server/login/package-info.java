/** Sign-in to the console: its sessions, its rate limit and the pages of single sign-on. */
@NullMarked
package dev.belay.server.login;

import org.jspecify.annotations.NullMarked;
