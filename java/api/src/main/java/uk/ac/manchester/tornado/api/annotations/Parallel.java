package uk.ac.manchester.tornado.api.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the index of a loop whose iterations are independent, so that a device may run them at the same time. Up to
 * three such loops can be nested.
 *
 * {@snippet :
 * for (@Parallel int i = 0; i < a.getSize(); i++) {
 *     a.set(i, 2 * a.get(i));
 * }
 * }
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.LOCAL_VARIABLE, ElementType.TYPE_USE, ElementType.TYPE, ElementType.TYPE_PARAMETER})
public @interface Parallel {
}
