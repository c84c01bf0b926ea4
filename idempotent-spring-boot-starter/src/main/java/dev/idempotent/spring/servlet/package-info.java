/** Internal: requests and errors on Spring MVC. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.servlet;

import org.jspecify.annotations.NullMarked;
