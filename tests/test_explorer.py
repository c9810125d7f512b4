import gc
import threading
import weakref

import pytest
from ipywidgets.widgets.widget import _instances
from widget_tools import move_every_control

from rdp_teach import drawing
from rdp_teach.widgets import Explorer, menu, slider, stepper, toggle


def dot(text):
    graph = drawing.Graph()
    graph.node(text)
    return graph.picture(f"A node called {text}")


def test_every_kind_of_control_redraws():
    controls = {
        "a": slider("a", [1, 2]),
        "b": stepper("b", 1),
        "c": menu("c", "xy"),
        "d": toggle("d"),
    }
    widget = Explorer(lambda **values: dot(tuple(values.values())), controls)
    assert len(move_every_control(widget)) == 5


def test_an_error_replaces_the_picture_until_the_next_good_move():
    def draw(x):
        if x == 1:
            raise ValueError("<b>no</b>")
        return dot(x)

    widget = Explorer(draw, {"x": stepper("x", 2)})
    with pytest.raises(AssertionError, match="shows an error"):
        move_every_control(widget)
    assert "&lt;b&gt;no" in widget.view.value and "<img" not in widget.view.value
    widget.controls["x"].value = 2
    assert widget.error is None and widget.text == "A node called 2"


def test_an_error_in_the_first_drawing_is_raised():
    with pytest.raises(ZeroDivisionError):
        Explorer(lambda: 1 / 0)


def test_an_interrupt_leaves_a_widget_that_still_works():
    def draw(x):
        if x == 1:
            raise KeyboardInterrupt
        return dot(x)

    widget = Explorer(draw, {"x": stepper("x", 2)})
    with pytest.raises(KeyboardInterrupt):
        widget.controls["x"].value = 1
    assert "Interrupted" in widget.text
    widget.controls["x"].value = 2
    assert widget.text == "A node called 2"


def test_a_button_that_moves_two_controls_draws_once():
    a, b, drawn = stepper("a", 5), stepper("b", 5), []

    def both():
        a.value = b.value = 3

    widget = Explorer(lambda a, b: drawn.append((a, b)) or "", {"a": a, "b": b}, {"go": both})
    widget.buttons["go"].click()
    assert drawn == [(0, 0), (3, 3)]


def test_a_slow_drawing_on_another_thread_is_dropped_for_a_newer_one():
    started, release, shown = threading.Event(), threading.Event(), []

    def draw(x):
        yield f"rough {x}"
        if x == 1:
            started.set()
            assert release.wait(30)
        yield f"fine {x}"

    widget = Explorer(draw, {"x": (x := stepper("x", 2))})
    widget.view.observe(lambda _: shown.append(widget.text), "value")
    slow = threading.Thread(target=setattr, args=(x, "value", 1))
    slow.start()
    assert started.wait(30)
    threading.Timer(0.3, release.set).start()
    x.value = 2
    slow.join()
    assert shown[0] == "rough 1" and shown[-2:] == ["rough 2", "fine 2"]
    assert "fine 1" not in shown


def test_500_moves_keep_one_picture_and_make_no_widgets():
    alive = weakref.WeakSet()

    def draw(x):
        alive.add(picture := dot(x))
        return picture

    widget = Explorer(draw, {"x": stepper("x", 500)})
    widgets = len(_instances)
    for x in range(501):
        widget.controls["x"].value = x
    gc.collect()
    assert (len(alive), len(_instances)) == (1, widgets)


def test_the_still_picture_follows_the_controls():
    widget = Explorer(lambda x: [dot(x), "a < b", dot("z")], {"x": stepper("x", 2)})
    before = widget._repr_mimebundle_()
    widget.controls["x"].value = 2
    after = widget._repr_mimebundle_()
    assert after["text/plain"] == "A node called 2\na < b\nA node called z"
    assert after["image/png"] != before["image/png"] and "a &lt; b" in after["text/html"]
