package dev.countersign.model;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The default and the bounds of one key of countersign.yaml. A section of that file is a record,
 * and each of its components is a key, in snake case.
 *
 * <p>A key with no default is required, unless it is {@code @Nullable}, a collection, a map or a
 * section. Bounds on a collection or a map apply to each of its values.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.PARAMETER})
public @interface Setting {
  /** The default, as the file would write it. */
  String value() default "";

  /** The smallest whole number allowed. */
  long min() default 1;

  /** The largest whole number allowed. */
  long max() default Integer.MAX_VALUE;

  /** The longest duration allowed. Zero never is. */
  String longest() default "366d";

  /** A regular expression that the text must match. */
  String pattern() default "";

  /** The pattern in words, to follow "must be" in an error. */
  String form() default "";

  /** Whether the text names a role, schema or column, with or without double quotes. */
  boolean identifier() default false;

  /** Whether a map's value may be empty. */
  boolean mayBeEmpty() default false;

  /**
   * Marks a section in which a key with nothing after it is an error and not a default, because a
   * value that went missing would allow more.
   */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface NoEmptyKeys {}
}
