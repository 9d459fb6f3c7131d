/** Fetches a URL relative to the page, and throws the server's own explanation if it refuses. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init);
  if (response.ok) return response;
  const explanation = (await response.text()).trim().slice(0, 300);
  throw new Error(explanation || `The server answered with status ${response.status}.`);
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
