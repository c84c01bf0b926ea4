package dev.idempotent.spring.endings;

/** What the work returns. The application's classifier calls a declined one a failure. */
public record Receipt(boolean declined) {}
