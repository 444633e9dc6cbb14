import pytest

from sktwmhi._base.docs import fill_doc


def test_a_passage_takes_the_indent_of_its_line_and_may_hold_others():
    class Documented:
        __doc__ = "A {mask} within a line stays.\n\n  {tell_plot}\n"

    assert fill_doc(Documented).__doc__.startswith(
        "A {mask} within a line stays.\n\n  Parameters\n  ----------\n  tell : Tell\n"
    )
    Documented.__doc__ = "{misspelled}"
    with pytest.raises(KeyError):
        fill_doc(Documented)
