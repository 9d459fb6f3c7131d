import { expect, test } from "vitest";
import { RequestQueue } from "./requestQueue";

test("never sends a request that was dropped while it waited, and passes its turn on", async () => {
  const queue = new RequestQueue(1);
  const sent: string[] = [];
  const send = (name: string, abort = new AbortController()) =>
    queue.run(abort.signal, async () => void sent.push(name));

  const dropped = new AbortController();
  const requests = [send("first"), send("second", dropped), send("third")];
  expect(sent).toEqual(["first"]);
  dropped.abort();
  await Promise.allSettled(requests);
  await send("fourth");
  expect(sent).toEqual(["first", "third", "fourth"]);
});
