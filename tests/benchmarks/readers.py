"""With simulated readers: the error of each way of running a study, on cases that no reader saw."""

import tempfile

import numpy as np

from calcmap.core.api import Library, builtin_library
from calcmap.core.library.exchange import copy_cases
from calcmap.core.similarity import tuned
from calcmap.core.similarity.pairs import draw_pairs
from calcmap.core.similarity.svr import Svr
from calcmap.core.studies.agreement import Panel, consensus
from calcmap.core.studies.analysis import Evidence, next_round
from calcmap.core.studies.study import anchor_candidates, design_study
from support.readers import HIDDEN, simulated_sheets


def main():
    whole = builtin_library()
    everyone = whole.snapshot().index.examples
    seen, unseen = next(everyone.splits(3))
    tests = np.flatnonzero(unseen)[draw_pairs(everyone[unseen], 1500)]
    with tempfile.TemporaryDirectory() as folder:
        copy_cases(whole, library := Library.create(folder), everyone.ids[seen].tolist())
        snapshot = library.snapshot()
        anchors = [pairs[0] for pairs in anchor_candidates(snapshot)]
        for hidden in HIDDEN:
            truth = hidden(everyone, tests)

            def means(study, hidden=hidden):
                panel = Panel.of(study, simulated_sheets(study, everyone, hidden))
                return consensus(panel.scores_of(panel.most_consistent()))

            def errors(study, truth=truth):
                evidence = Evidence.of(snapshot, study, means(study))
                svr = Svr.fit_scores(evidence.examples, evidence.pairs, "")
                weights = tuned.ReadersTuned.fit_scores(evidence.examples, evidence.pairs)
                by_svr = svr.regression.predict(*(svr.scaler.unit(everyone.features[rows]) for rows in tests.T))
                by_weights = tuned.predicted(weights.parameters, weights.gaps(everyone, tests))
                return "SVR {:.2f}, tuned {:.2f}".format(
                    *(np.mean((guess - truth) ** 2) for guess in (by_svr, by_weights))
                )

            study = design_study(snapshot, "", anchors, pairs=100)
            for _ in range(2):
                study = next_round(snapshot, study, means(study), 100)
            print(f"{hidden.__name__}: variance {truth.var():.2f}")
            for name, each in (
                ("600 drawn", design_study(snapshot, "", anchors)),
                ("300 drawn", design_study(snapshot, "", anchors, 300)),
                ("300 in rounds", study),
            ):
                print(f"  {name} | {errors(each)}", flush=True)


if __name__ == "__main__":
    main()
