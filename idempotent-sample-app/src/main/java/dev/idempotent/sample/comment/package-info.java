/** Comments, where the same text from the same caller is refused for a moment. */
@NullMarked
package dev.idempotent.sample.comment;

import org.jspecify.annotations.NullMarked;
