import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Server } from "./server";

export const PREFIX = "/proxy/6006";

export interface ReverseProxy {
  url: string;
  /** The paths that were asked for outside the prefix. */
  strays: string[];
  openEventStreams: number;
  /** Changes the text of each server-sent event on its way. */
  rewriteEvent(text: string): string;
  stop(): void;
}

export interface ProxyHabits {
  keepsPrefix?: boolean;
  /** The Host header to send on, in place of the server's own. */
  host?: string;
  /** Passes on nothing of a reply until it has ended, which a stream never does. */
  buffers?: boolean;
}

/** Serves a server under a prefix, which by default it strips, as Jupyter's proxy does. */
export async function startProxy(target: Server, habits: ProxyHabits): Promise<ReverseProxy> {
  const listener = http.createServer((request, response) => {
    const path = request.url ?? "";
    if (!`${path.split("?")[0]}/`.startsWith(`${PREFIX}/`)) {
      proxy.strays.push(path);
      response.writeHead(404).end();
      return;
    }
    const { host, origin } = new URL(target.url);
    const headers = { ...request.headers, host: habits.host ?? host };
    const url = origin + (habits.keepsPrefix ? path : path.slice(PREFIX.length));
    const upstream = http.request(url, { method: request.method, headers }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers);
      if (!path.endsWith("/api/events")) return void reply.pipe(response);
      if (habits.buffers) return;
      proxy.openEventStreams++;
      response.on("close", () => proxy.openEventStreams--);
      reply.on("data", (chunk) => response.write(proxy.rewriteEvent(String(chunk))));
      reply.on("error", () => response.destroy());
    });
    upstream.on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
    request.pipe(upstream);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  const proxy: ReverseProxy = {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}${PREFIX}`,
    strays: [],
    openEventStreams: 0,
    rewriteEvent: (text) => text,
    stop: () => listener.close().closeAllConnections(),
  };
  return proxy;
}
