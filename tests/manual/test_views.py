"""The page's types and the view protocol's reference, against the real declarations."""

from tests.manual import view_reference


def test_the_pages_types_are_what_the_declarations_give():
    assert view_reference.TYPES.read_text() == view_reference.current_types(), "Run `make docs`."
