import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import TrackState
from irst_ros.views.marks import COASTING, CONFIRMED, LOCKED
from irst_ros.views.overlay import Mark, Outline, Overlay
from irst_ros.views.panel import INSET

SKY = np.zeros((512, 640), np.uint8)


def mark(x=300, y=200, id=7, state=TrackState.CONFIRMED, locked=False, size=2, score=0.9):
    return Mark(id, state, locked, x, y, size, score=score)


def ink(marks, image=SKY, **more):
    return np.ptp(Overlay().draw(image, marks, **more)[:-INSET], axis=2) > 60


def has(picture, colour):
    return (picture == colour).all(2).any()


@pytest.mark.parametrize(("image", "zoom"), [(SKY, 1), (SKY[:256, :320], 2)])
def test_a_mark_is_tight_and_leaves_its_target_uncovered(image, zoom):
    drawn, centre = ink([mark(100, 100, size=3)], image), 100 * zoom
    column = np.flatnonzero(drawn[:, centre]) - centre
    assert len(column) == 2
    assert (abs(column) > 1.5 * zoom).all()
    assert (abs(column) <= 2 * zoom + 3).all()


@given(st.integers(0, 639), st.integers(0, 511))
def test_a_caption_is_whole_and_beside_its_mark_even_at_an_edge(x, y):
    drawn = ink([mark(x, y)])
    drawn[max(y - 5, 0) : y + 6, max(x - 5, 0) : x + 6] = False
    whole = ink([mark()])[:, 306:].sum()
    assert drawn.sum() >= 0.95 * whole > 20
    assert (abs(np.argwhere(drawn) - (y, x)).max(0) < (25, 70)).all()


def test_a_caption_gives_way_to_a_neighbour():
    assert not ink([mark(), mark(316, id=8, size=8)])[196:205, 312:321].any()


def test_a_lock_keeps_its_colour_while_coasting_and_looks_different():
    pictures = [
        Overlay().draw(SKY, [mark(state=state, locked=locked)])[170:230, 270:315]
        for locked in (False, True)
        for state in (TrackState.CONFIRMED, TrackState.COASTING)
    ]
    colours = [[c for c in (CONFIRMED, COASTING, LOCKED) if has(p, c)] for p in pictures]
    assert colours == [[CONFIRMED], [COASTING], [LOCKED], [LOCKED]]
    assert (pictures[2] != pictures[3]).any()


def test_insets_go_to_the_lock_and_the_strongest_and_do_not_flicker():
    def shows_the_coasting_one(score):
        marks = [mark(50 * k, id=k, score=0.7) for k in range(1, 9)]
        marks += [mark(id=9, locked=True, score=0.1)]
        marks += [mark(id=10, state=TrackState.COASTING, score=score)]
        panel = overlay.draw(SKY, marks)[-INSET:]
        assert tuple(panel[-1, 0]) == LOCKED
        return has(panel, COASTING)

    overlay = Overlay()
    assert [*map(shows_the_coasting_one, (0.6, 0.75, 0.9, 0.75))] == [False, False, True, True]


def test_the_panel_shows_the_time_and_the_number():
    facts = [(None, None), (1.0, 5), (1.04, 5), (1.0, 6), (1.8e9, 5)]
    assert len({Overlay().draw(SKY, [], *some)[-INSET:].tobytes() for some in facts}) == len(facts)


def test_an_outline_is_in_the_frames_pixels():
    roofs = Outline("roofs", np.array([(20, 100), (300, 100), (300, 900)]))
    assert ink([], SKY[:256, :320], outlines=[roofs])[200:202, 150:590].any(0).all()


@pytest.mark.parametrize("shape", [(16, 16), (700, 20), (20, 700), (1080, 1920)])
def test_any_frame_takes_marks_anywhere(shape):
    image, marks = np.zeros(shape), [mark(-500, 9000, locked=True), mark(5, 5, 8, size=300)]
    assert Overlay().draw(image, marks, 0.0, 0).shape == Overlay().draw(image, []).shape
