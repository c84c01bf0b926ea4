package com.example.kotlin

import dev.idempotent.Idempotent
import dev.idempotent.spring.HandlesMessages
import kotlinx.coroutines.Job
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.count
import org.assertj.core.api.Assertions.assertThatException
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.springframework.boot.WebApplicationType
import org.springframework.stereotype.Service
import reactor.core.publisher.Mono

@Tag("long")
class StartupTest {
    @Service
    class ComputedProperty {
        @Idempotent(key = "#id.short") fun run(id: OrderId) {}
    }

    @Service
    class MonoBehind {
        @Idempotent suspend fun run(): Mono<String> = Mono.empty()
    }

    @Service
    class JobBehind {
        @Idempotent suspend fun run(): Job = Job()
    }

    @Service
    class Durable {
        @Idempotent(name = "run", durable = true) suspend fun run() {}
    }

    @Service
    class ComparedFlow {
        @Idempotent suspend fun run(lines: Flow<String>) = lines.count()
    }

    @Service
    class Marked {
        @HandlesMessages @Idempotent(key = "#id") suspend fun run(id: String) {}
    }

    @Test
    fun `what cannot be guarded is refused with its fix`() {
        mapOf(
                ComputedProperty::class to "write #id or the value's property",
                MonoBehind::class to "await that and return its value",
                JobBehind::class to "await that and return its value",
                Durable::class to "on the blocking function that does the writes",
                Marked::class to "put both annotations on a blocking function",
                ComparedFlow::class to "take the values themselves",
            )
            .forEach { (bean, fix) ->
                assertThatException()
                    .isThrownBy { start(WebApplicationType.NONE, listOf(bean)).close() }
                    .withStackTraceContaining(fix)
            }
    }
}
