/** What applications use: the annotation, the API without annotations, and the errors. */
@NullMarked
package dev.idempotent;

import org.jspecify.annotations.NullMarked;
