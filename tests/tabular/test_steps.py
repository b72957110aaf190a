from tabular.steps import listening, steps


def test_a_listener_hears_of_each_step_before_it_is_taken():
    heard = []
    with listening(lambda step: heard.append(str(step))):
        heard.extend(steps("ab", "item"))
        heard.extend(steps(iter("c"), "part", 1200))
        heard.extend(steps(iter("d"), "row"))
        list(steps("e", "table"))
    assert heard == ["item 1 of 2", "a", "item 2 of 2", "b", "part 1 of 1,200", "c", "row 1", "d"]


def test_a_listener_hears_nothing_after_its_block():
    outer, inner = [], []
    with listening(outer.append):
        with listening(inner.append):
            list(steps("abc", "item"))
        list(steps("bc", "item"))
    assert list(steps("def", "item")) == ["d", "e", "f"]
    assert (len(inner), len(outer)) == (3, 2)
