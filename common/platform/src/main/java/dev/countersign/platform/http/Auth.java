package dev.countersign.platform.http;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a resource method's {@code Agent}, {@code Reviewer} or {@code Caller} parameter, which is
 * then filled from the request's credentials. A caller of another kind is {@code forbidden}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Auth {}
