import math

import pandas as pd

from sim.report import rows


def test_doubt_is_read_from_the_note_or_an_unbounded_interval():
    notes = {
        "only 9 non-zero losses: the interval is rough": True,
        "the James-Stein loss has infinite variance for d <= 4": True,
        "the effective sample size is only 12: the interval cannot be trusted": True,
        "stopped at the cap of 1,000 replicates, before a trustworthy precision of 0.01": False,
        "no errors seen: read the upper limit": False,
    }
    frame = pd.DataFrame({"note": [*notes, ""], "value": 1.0, "ci_high": [1.1] * len(notes) + [math.inf]})
    assert rows.doubtful(frame).tolist() == [*notes.values(), True]


def test_a_value_can_be_chosen_by_the_digits_that_a_label_shows():
    frame = pd.DataFrame({"eps": [0.1, 0.31622776601683794, math.nan]})
    (kept,) = rows.keep([frame], {"eps": 0.3162}, ["eps"])
    assert kept.index.tolist() == [1, 2]
