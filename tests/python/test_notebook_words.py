import pytest

from tensorglass._notebook.words import split_words


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--logdir run#1 --port 0", ["--logdir", "run#1", "--port", "0"]),
        ("logs  # Bob's runs", ["logs"]),
        ("'#1' \\#2 '' \"a #b\"", ["#1", "#2", "", "a #b"]),
        ("# First\nlogs # Second\n--poll", ["logs", "--poll"]),
        (" ", []),
    ],
)
def test_a_comment_starts_only_where_a_word_would(line, words):
    assert split_words(line) == words
