// Talks to the shop. Whatever goes wrong becomes an error whose message the visitor can read.

/** The slowest scenario's request takes three seconds. */
const PATIENCE = 8000;

function parse(response, text) {
  return response.headers.get('Content-Type')?.includes('json')
    ? JSON.parse(text)
    : new DOMParser().parseFromString(text, 'text/html');
}

/** The shop's answer, whatever its status. The body is an object or a page. */
export async function ask(path, options) {
  try {
    const response = await fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE) });
    const body = parse(response, await response.text());
    return { status: response.status, body, replayed: response.headers.has('Idempotent-Replayed') };
  } catch (cause) {
    throw new Error(words['no-answer'], { cause });
  }
}

/** A 503 explains itself. */
export function failureOf({ status, body }) {
  return new Error((status === 503 && (body.detail ?? body.title)) || `${words.failed} ${status}`);
}

export async function json(path, options) {
  const answer = await ask(path, options);
  if (answer.status >= 400) throw failureOf(answer);
  return answer.body;
}
