package dev.idempotent;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Leaves a field, record component or parameter out of fingerprints, so that a retry may differ in
 * it: a timestamp, a nonce, a signature.
 *
 * <h2>What a fingerprint holds</h2>
 *
 * <ul>
 *   <li>Fields count unless they are static, transient, null, or a primitive's 0 or false. So a new
 *       field changes fingerprints only if it has another default.
 *   <li>Your subclass of a collection counts by its members and its own fields, and a reference
 *       back to a parent by where it leads.
 *   <li>A file or resource counts by its content, and in a key also by its name. A protobuf message
 *       counts by its serialized content. These and {@code byte[]} have no size limit.
 *   <li>A Hibernate proxy counts by its id, and a collection that is not loaded or added to does
 *       not count.
 *   <li>An {@code HttpEntity} counts by its body, and a {@code Principal} by its name. {@code
 *       HttpHeaders} and Kotlin's {@code by lazy} do not count.
 *   <li>A field that a constructor fills from the clock or a random source gets a warning. It stays
 *       in a key, where it may be all that tells two commands apart, and {@code REPLAY} does not
 *       compare it. Such fields are found in the class file, so not in a native image.
 * </ul>
 *
 * <p>Arguments are hashed as they are read. Only maps and sets take memory by their size, to be
 * sorted: about 40 bytes a member, or 2 a character for a set's texts, added up over those that lie
 * within each other. A small object counts toward the bounds each time it is referred to.
 *
 * <h2>On a handler</h2>
 *
 * <ul>
 *   <li>A form's object that is an entity, comes from a {@code @ModelAttribute} method or has such
 *       a generated field counts by the path, the query and the form's fields and parts, without
 *       {@code _csrf} and {@code _submitToken}. A {@code @RequestBody} with such a field counts as
 *       it was sent.
 *   <li>JSON in a {@code String} or {@code byte[]} counts by its value.
 *   <li>If the handler takes the request or exchange and no {@code @RequestBody}, up to 1 MB of
 *       body is read ahead and counts, and on Spring MVC so do uploaded files. A longer body, a
 *       form of which no argument takes a field, and a request in a wrapper of yours do not count,
 *       with a warning.
 *   <li>Well-known headers for tracing do not count, nor in a {@code @RequestHeader Map} those for
 *       retrying.
 *   <li>{@code @AuthenticationPrincipal}, or an annotation of yours such as {@code @CurrentUser},
 *       counts by who that is.
 *   <li>An object from the session does not count, except under {@code @Idempotent} without a key,
 *       where a refilled cart would otherwise be refused for minutes. Start-up warns of that.
 *   <li>An {@code @Async} handler is compared by its arguments alone.
 * </ul>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
public @interface NotInFingerprint {}
