package dev.idempotent.spring.test;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** What the slices of this package find as their application. */
@SpringBootApplication
class SliceApplication {}
