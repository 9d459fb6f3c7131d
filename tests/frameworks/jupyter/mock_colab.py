"""Colab's proxy protocol, on loopback.

A cell's output is a frame on a site of its own, where `google.colab.kernel.proxyPort` gives a port
an address on a third site. This proxy is as unhelpful as Colab's is reported to be, or more so: it
passes its own host name on, drops cookies, refuses POST and holds a reply back until it has ended.
"""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from program import listed_servers

PROXY_DOMAIN = "colab-proxy.test"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.headers["Host"].split(":")[0]
        own_port = self.server.server_port
        if host == "colab.test":
            self._send_page(
                f'<iframe src="//output.test:{own_port}" width=1300 height=900></iframe>'
            )
        elif host == "output.test":
            address = f"async (port) => `http://${{port}}.{PROXY_DOMAIN}:{own_port}/`"
            api = f"<script>google = {{colab: {{kernel: {{proxyPort: {address}}}}}}}</script>"
            self._send_page(f"{api}<body>{self.server.output}</body>")
        elif host == f"{self.server.target}.{PROXY_DOMAIN}":
            with contextlib.suppress(OSError, http.client.HTTPException):
                self._forward()
        else:
            self.send_error(404)

    def do_POST(self):
        self.send_error(500, "Not allowed")

    def _forward(self):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.server.target)
        ) as link:
            link.request("GET", self.path, headers={"Host": self.headers["Host"]})
            reply = link.getresponse()
            dropped = {"Set-Cookie", "Transfer-Encoding", "Connection"}
            headers = {name: value for name, value in reply.getheaders() if name not in dropped}
            self._send(reply.status, headers, reply.read())

    def _send_page(self, html):
        self._send(200, {"Content-Type": "text/html; charset=utf-8"}, html.encode())

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@contextlib.contextmanager
def shown_in_colab(page, display):
    """Renders a kernel's display, with the one running server proxied. Gives the frame it makes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as colab:
        colab.output = (
            display.get("text/html") or f"<script>{display['application/javascript']}</script>"
        )
        (colab.target,) = (server["port"] for server in listed_servers())
        threading.Thread(target=colab.serve_forever, daemon=True).start()
        try:
            page.goto(f"http://colab.test:{colab.server_port}/")
            yield page.frame_locator("iframe").locator("iframe")
        finally:
            colab.shutdown()
