"""Files within every limit on size, in which there is very much of one thing."""

from events import bytes_field, event, float_field, int_field
from tensor_events import STRING, logged, tensor_proto

FLOAT = 1


def value(tag, fields):
    return bytes_field(1, bytes_field(1, tag) + fields)


def named_plugin(plugin, content=b""):
    return bytes_field(9, bytes_field(1, bytes_field(1, plugin) + bytes_field(2, content)))


def one_string(content):
    return tensor_proto(STRING, [], bytes_field(8, content))


def text_value(tag, words):
    return value(tag, bytes_field(8, one_string(words)) + named_plugin("text"))


def one_event(values, step=0):
    return event(bytes_field(5, b"".join(values)), step)


def scalar_tags(tags):
    return one_event(value(tag, float_field(2, 1)) for tag in tags)


def graph_of(name):
    nodes = (bytes_field(1, name + ending) + bytes_field(2, "Const") for ending in "ab")
    return b"".join(bytes_field(1, node) for node in nodes)


def traced_functions(count, tag="trace", plugin="graph_run_metadata_graph"):
    functions = (bytes_field(4, bytes_field(2, graph_of(f"f{index}"))) for index in range(count))
    return logged(tag, one_string(b"".join(functions)), 0, plugin)


def chart(title, patterns=()):
    lines = b"".join(bytes_field(1, pattern) for pattern in patterns)
    return bytes_field(2, bytes_field(1, title) + bytes_field(2, lines))


def category(title, charts=()):
    return bytes_field(2, bytes_field(1, title) + b"".join(charts))


def layout(categories):
    content = int_field(1, 0) + b"".join(categories)
    return logged("custom_scalars__config__", one_string(content), 0, "custom_scalars")
