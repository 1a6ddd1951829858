package dev.belay.internal.script;

import java.util.Optional;
import java.util.ServiceLoader;

/** Compiles transformation scripts. {@link java.util.ServiceLoader} finds the implementation. */
public interface ScriptCompiler {
  /**
   * Compiles {@code code}, and checks that it declares {@code handler}. Blocks.
   *
   * @throws ScriptException if {@code code} is invalid
   */
  Script compile(String code) throws ScriptException;

  /**
   * Returns a tenant's script without checking it, and without blocking. All scripts of {@code
   * tenantId} share its part of the tenants' processor time. Their runs may fail with {@link
   * ScriptRejectedException}.
   */
  Script createTenantScript(String tenantId, String code);

  /** Returns empty if belay-routing is not on the class path. */
  static Optional<ScriptCompiler> find() {
    final class Holder {
      static final Optional<ScriptCompiler> COMPILER =
          ServiceLoader.load(ScriptCompiler.class, ScriptCompiler.class.getClassLoader())
              .findFirst();
    }
    return Holder.COMPILER;
  }
}
