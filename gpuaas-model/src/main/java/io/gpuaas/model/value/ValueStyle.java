package io.gpuaas.model.value;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.immutables.value.Value;

/** Hides generated implementations. Source retention keeps Immutables out of a consumer's compile. */
@Target({ElementType.PACKAGE, ElementType.TYPE})
@Retention(RetentionPolicy.SOURCE)
@Value.Style(
        visibility = Value.Style.ImplementationVisibility.PACKAGE,
        overshadowImplementation = true,
        jdkOnly = true,
        jacksonIntegration = false,
        defaults = @Value.Immutable(copy = false),
        allowedClasspathAnnotations = {Override.class, SuppressWarnings.class})
public @interface ValueStyle {}
