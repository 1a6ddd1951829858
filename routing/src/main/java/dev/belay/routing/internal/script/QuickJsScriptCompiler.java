package dev.belay.routing.internal.script;

import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptCompiler;
import dev.belay.internal.script.ScriptException;

/** Compiles scripts for QuickJS. Nothing else is loaded before the first {@link #compile}. */
public final class QuickJsScriptCompiler implements ScriptCompiler {
  @Override
  public Script compile(String code) throws ScriptException {
    return CompiledScript.compile(code);
  }

  @Override
  public Script createTenantScript(String tenantId, String code) {
    return CompiledScript.createForTenant(tenantId, code);
  }
}
