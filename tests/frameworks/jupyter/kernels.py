"""A real IPython kernel, driven as a notebook drives it."""

from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

from program import PATIENCE_SECONDS


@dataclass
class Output:
    text: str = ""
    displays: list = field(default_factory=list)

    def add(self, message):
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            self.text += content["text"]
        elif kind == "error":
            self.text += "\n".join(content["traceback"])
        elif kind in {"display_data", "update_display_data"}:
            self.displays.append(content["data"])


class Kernel:
    def __enter__(self):
        self.manager, self.client = start_new_kernel(startup_timeout=2 * PATIENCE_SECONDS)
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, code, succeeds=True, on_text=lambda: None):
        output = Output()

        def receive(message):
            output.add(message)
            if message["msg_type"] == "stream":
                on_text()

        reply = self.client.execute_interactive(
            code, timeout=2 * PATIENCE_SECONDS, output_hook=receive, stop_on_error=False
        )
        assert (reply["content"]["status"] == "ok") == succeeds, output.text
        return output

    def restart(self, now):
        self.manager.restart_kernel(now=now)
        self.client.stop_channels()
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(2 * PATIENCE_SECONDS)
