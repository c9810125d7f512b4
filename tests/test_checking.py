import numpy as np
import pytest

import rdp_teach as rt

CHECK = rt.exercises.lesson01.discounted_return.check


def test_a_wrong_answer_gets_a_counterexample_and_a_hint():
    verdict = CHECK(lambda rewards, gamma: sum(rewards))
    assert not verdict and "<summary>Hint" in verdict._repr_html_()
    assert "[0, 0, 1] and gamma = 0.5 you give 1, but it should be 0.25" in verdict.message


def test_an_answer_that_raises_is_reported_with_its_call():
    def mine(rewards, gamma):
        raise KeyError("<b>")

    verdict = CHECK(mine)
    assert verdict.message == "mine([1], 0.9) raised KeyError: '<b>'"
    assert "&lt;b&gt;" in verdict._repr_html_()


@pytest.mark.parametrize(
    "answer", [None, 3, "text", lambda: 0, lambda r, g: None, lambda r, g: float("nan")]
)
def test_nonsense_is_wrong_and_never_raises(answer):
    assert CHECK(answer).status == "wrong"


def test_a_forgotten_return_is_pointed_out():
    def mine(*args):
        pass

    assert "Is a return missing?" in CHECK(mine).message
    message = rt.exercises.lesson02.experiment.check(mine).message
    assert message.startswith("mine(0, 0) gave None") and "Is a return missing?" in message


def test_an_array_in_place_of_a_number_gets_a_counterexample():
    verdict = CHECK(lambda rewards, gamma: rewards * gamma ** np.arange(len(rewards)))
    assert "you give array([1.]), but it should be 1" in verdict.message


def test_a_test_that_returns_its_threshold_is_told_so():
    verdict = rt.exercises.lesson05.own_test.check(lambda u, v, delta: 0.25)
    assert "returns 0.25. It should return True or False" in verdict.message


def test_an_unknown_lesson_is_an_attribute_error():
    assert not hasattr(rt.exercises, "lesson99") and "lesson01" in dir(rt.exercises)
