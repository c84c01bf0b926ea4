package dev.idempotent.faults;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Puts a method behind the {@link HandWrittenAspect}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface HandWritten {

  /** SpEL over the parameters. */
  String key();

  /** Seconds from the call's start. */
  long ttl() default 300;
}
