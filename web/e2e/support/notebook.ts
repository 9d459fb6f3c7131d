import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";

/** A page on another site than the proxy's, with a frame for each address. */
export async function openNotebook(page: Page, addresses: string[], width = 1200): Promise<() => void> {
  const frames = addresses.map(
    (address) => `<iframe src="${address}" width="${width}" height="800"></iframe>`,
  );
  const site = http.createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(frames.join("<p style='height: 200px'></p>")),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://localhost:${(site.address() as AddressInfo).port}/`);
  return () => site.close().closeAllConnections();
}
