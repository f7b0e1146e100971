"""The page's types and the view protocol's reference, against the real declarations."""

import re

from tests.manual import view_reference


def test_the_pages_types_are_what_the_declarations_give():
    assert view_reference.TYPES.read_text() == view_reference.current_types(), "Run `make docs`."


def test_the_reference_is_what_the_declarations_give_and_names_every_key():
    page = view_reference.PAGE.read_text()
    assert page == view_reference.current_page(), "Run `make docs`."
    shapes = [*view_reference.reply_shapes().values(), *(view.arguments for view in view_reference.VIEWS)]
    keys = {key for shape in shapes for key in view_reference.keys_of(shape)}
    assert keys <= set(re.findall(r"\w+", page.split(view_reference.MARKER)[1]))
