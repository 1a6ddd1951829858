package dev.belay.internal.crypto;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Supplies a {@code Mac} or a {@code MessageDigest} without a provider lookup, which costs more
 * than hashing a small body. A platform thread reuses one instance. A virtual thread usually serves
 * one task, so it gets a copy of a prototype and retains nothing.
 */
public final class CryptoInstanceCache<T> {
  /** Calls the instance's {@code clone} method. */
  public interface Copier<T> {
    T copy(T prototype) throws CloneNotSupportedException;
  }

  // The ThreadLocal is not static, but each cache is either static or lives as long as a configured
  // key.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<T> threadInstance;

  private final Supplier<T> factory;
  private final Copier<T> copier;
  private volatile @Nullable T prototype;

  public CryptoInstanceCache(Supplier<T> factory, Copier<T> copier) {
    this.factory = factory;
    this.copier = copier;
    threadInstance = ThreadLocal.withInitial(factory);
  }

  /** Returns an instance that the caller must finish using before it calls this method again. */
  public T getInstance() {
    return Thread.currentThread().isVirtual() ? copyPrototype() : threadInstance.get();
  }

  private T copyPrototype() {
    T original = prototype;
    if (original == null) {
      original = factory.get();
      prototype = original;
    }
    try {
      return copier.copy(original);
    } catch (CloneNotSupportedException _) {
      // Security providers need not support cloning.
      return factory.get();
    }
  }
}
