// Asks the endpoint.

const PATIENCE_MILLIS = 10_000;

/** Resolves to `{pools}`, or to `{problem}` with a sentence for the reader. It never rejects. */
export async function ask(parameters) {
  let response;
  try {
    // From the origin, since fetch refuses a relative address on a page whose own address has credentials.
    response = await fetch(`${location.origin}${location.pathname}?${new URLSearchParams(parameters)}`, {
      // The second header keeps Spring Security from prompting for a password at every refresh.
      headers: {'Accept': 'application/json', 'X-Requested-With': 'XMLHttpRequest'},
      cache: 'no-store', redirect: 'manual', signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
  } catch {
    return {problem: 'The application does not answer.'};
  }
  if (response.type === 'opaqueredirect' || response.status === 401 || response.status === 403) {
    return {problem: 'Access was refused. Reload the page to sign in again.'};
  }
  const body = await response.json().catch(() => null);
  if (response.ok) {
    return body?.pools ? body : {problem: 'The answer is not a report.'};
  }
  return {problem: (response.status === 400 && body?.error) || `The application answers with status ${response.status}.`};
}
