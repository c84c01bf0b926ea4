package com.example.kotlin

import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import java.time.Duration
import java.util.concurrent.CompletableFuture
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.CsvSource
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.context.ApplicationContext

private val http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()

@Tag("server")
abstract class WebTest(private val app: ApplicationContext) {
    protected val id = newId()

    @ParameterizedTest
    @CsvSource("header,201", "header-unit,200", "header-flow,200", "header-lines,200", "ruled,200", "replay,200")
    fun `a failure is retried, and a success replayed`(path: String, status: Int) {
        val (failed, first, retry) = List(3) { post("/$path/$id", "Idempotency-Key" to id) }

        assertThat(listOf(failed, first, retry).map { it.statusCode() }).containsExactly(500, status, status)
        assertThat(retry.body()).isEqualTo(first.body())
        assertThat(runsOf(id)).isEqualTo(2)
    }

    @ParameterizedTest
    @ValueSource(strings = ["repeat", "repeat-flow"])
    fun `a repeated submit is refused`(path: String) {
        assertThat(listOf("ann", "ann", "ann", "bob").map { post("/$path/$id", "User" to it).statusCode() })
            .containsExactly(500, 200, 409, 200)
    }

    @Test
    fun `of a burst only one request runs`() {
        for (burst in listOf("debounce", "debounce-flow").map { path -> List(3) { send("/$path/$id") } }) {
            assertThat(burst.map { it.join().statusCode() }).containsExactlyInAnyOrder(409, 409, 200)
        }
    }

    @ParameterizedTest
    @ValueSource(strings = ["calls-blocking", "calls-suspending", "calls-in-flow"])
    fun `a service knows the caller on another dispatcher`(path: String) {
        assertThat(listOf("ann", "bob", "ann").map { post("/$path/$id", "User" to it).statusCode() })
            .containsExactly(200, 200, 409)
    }

    @Test
    fun `a handler gets replayed value classes`() {
        repeat(2) { assertThat(post("/value-classes/$id").body()).isEqualTo("renamed 1 kotlin.Unit") }
    }

    @Test
    fun `a controller that a proxy would break gets none`() {
        assertThat(app.getBean(NotForProxies::class.java)).isExactlyInstanceOf(NotForProxies::class.java)
    }

    protected fun post(path: String, vararg headers: Pair<String, String>): HttpResponse<String> =
        send(path, *headers).join()

    private fun send(path: String, vararg headers: Pair<String, String>): CompletableFuture<HttpResponse<String>> {
        val port = app.environment.getProperty("local.server.port")
        val all = mapOf("User" to "ann", "Content-Type" to "application/json") + headers
        val body = if (all["Content-Type"] == "application/json") """{"id":"a","price":250}""" else "a=b"
        val request = HttpRequest.newBuilder(URI("http://127.0.0.1:$port$path")).timeout(Duration.ofSeconds(30))
        all.forEach { (name, value) -> request.header(name, value) }
        return http.sendAsync(
            request.POST(HttpRequest.BodyPublishers.ofString(body)).build(),
            HttpResponse.BodyHandlers.ofString(),
        )
    }
}

class WebFluxTest : WebTest(webFlux)

class MvcTest : WebTest(mvc) {
    @ParameterizedTest
    @ValueSource(strings = ["form", "form-flow"])
    fun `a token is spent by the first submit that succeeds`(path: String) {
        assertThat(submitThrice("/$path/$id").map { it.statusCode() }).containsExactly(500, 200, 409)
    }

    @Test
    fun `a second submit gets the first one's redirect`() {
        val (failed, first, second) = submitThrice("/redirect/$id")

        assertThat(failed.statusCode()).isEqualTo(500)
        assertThat(listOf(first, second)).allSatisfy {
            assertThat(it.headers().firstValue("Location").orElse(it.body())).endsWith("/done/2")
        }
    }

    private fun submitThrice(path: String): List<HttpResponse<String>> {
        val token = post("/token").body()
        return List(3) { post(path, "Submit-Token" to token, "Content-Type" to "application/x-www-form-urlencoded") }
    }
}
