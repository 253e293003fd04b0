"""Laying out each point's truths, rows and curves. All of a spec's faults show here, before any run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from sim.errors import SpecError, UsageError
from sim.results import SUM
from sim.spec import audit
from sim.spec.catalogue import Chosen
from sim.spec.choices import names_read
from sim.spec.document import read
from sim.spec.rows import LeftOut, Row, Rows
from sim.spec.shipped import located
from sim.spec.study import Study
from sim.spec.sweep import Point
from sim.study.sites import Entry, Measurement, Site
from sim.study.theory import Theory

Source = str | Path | Mapping[str, Any]


class Plan:
    """`sites` are measured as they stand. At `searches`, some measurements first need a value found."""

    def __init__(self, source: Source, overrides: Sequence[str] = ()) -> None:
        self.study = study = Study(
            read(source if isinstance(source, Mapping) else located(source), overrides)
        )
        audit.audit(study)
        self.rows = Rows(study)
        self.theory = Theory(self.rows)
        fixed = [point for point in study.grid.points if point.values.keys() >= set(study.searched)]
        bases = (point.without(study.searched) for point in study.grid.points) if study.searched else ()
        self.sites = [self._site(point) for point in fixed]
        self.searches = [
            self._site(base, search=True) for base in {repr(base): base for base in bases}.values()
        ]
        self._refuse_never_used()

    def is_searched(self, measurement: Measurement) -> bool:
        """Whether a measurement at a search's site depends on what is searched."""
        study = self.study
        reads = study.settings_of(measurement.estimator) | names_read(measurement.estimator)
        reads |= names_read(measurement.loss).union(
            *(audit.drawn_with(study, row.truth) for row in measurement.rows)
        )
        return bool(study.document.spec.solve or study.moved & study.through_setup(reads))

    def _trial(self, point: Point) -> Point:
        """A value for the search at which as many truths and estimators as possible apply."""
        truths, estimators = self.study.truths, [None, *self.study.estimators]

        def left_out(trial: Point) -> int:
            with self._blamed_on(trial):
                return sum(bool(self.rows.left_out(trial, *pair)) for pair in product(truths, estimators))

        return min(self.study.trials(point), key=left_out)

    @contextmanager
    def _blamed_on(self, point: Point) -> Iterator[None]:
        try:
            yield
        except SpecError:
            raise
        except UsageError as error:
            raise self.rows.explained(point, error) from None

    def _site(self, point: Point, search: bool = False) -> Site:
        study = self.study
        site = Site(point)
        trial = self._trial(point) if search else point
        with self._blamed_on(trial):
            truths: Sequence[Chosen | None] = study.truths
            for truth in truths or [None]:
                self.rows.admit(trial, truth)
            for loss in study.losses:
                self._add_truths(site, trial, loss, study.truths, summed=search and study.combine == "sum")
            if not search:
                self.add_class_curves(site)
                self.add_own_curves(site)
        return site

    def _add_truths(
        self, site: Site, at: Point, loss: Chosen, truths: Iterable[Chosen], summed: bool = False
    ) -> None:
        usable = [truth for truth in truths if self._applies(self.rows.left_out(at, truth), site)]
        site.truths.setdefault(loss.label, []).extend(usable)
        groups = [usable] if summed and usable else [[truth] for truth in usable]
        for group, estimator in product(groups, self.study.estimators):
            if loss.part and self._applies(self.rows.left_out(at, group[0], estimator), site):
                rows = [self.rows.at(at, truth, estimator, loss) for truth in group]
                ready = tuple(row for row in rows if isinstance(row, Row))
                site.measurements.append(Measurement(ready, SUM if summed else group[0].label, site.point))

    def _applies(self, left_out: LeftOut | None, site: Site) -> bool:
        if left_out:
            self.theory.note_absence(left_out.choice.label, left_out.reason, site.point)
        return not left_out

    def add_class_curves(self, site: Site) -> None:
        """The curves about the whole class, and as further truths the priors that they were proved on."""
        for loss in self.study.losses:
            add = loss if self.study.priors and site.measurements and loss.part else None
            site.entries += [
                self.with_prior(site, each, add) for each in self.theory.entries(site.point, loss)
            ]

    def with_prior(self, site: Site, entry: Entry, add: Chosen | None = None) -> Entry:
        """The entry with the labels of its prior's truths, if the site measures them.

        With a loss to `add`, those that are missing are added, and measured under that loss.
        """
        if not entry.value.prior or self.study.catalogue.plugin:
            return entry

        def identity(truth: Chosen) -> tuple[str, str]:
            call = self.rows.truth_call(entry.point, truth)
            assert call
            return call.key, call.digest

        labels, truths = [], site.truths[entry.loss]
        for use in entry.value.prior:
            prior = self.study.prior(use)
            wanted = identity(prior)
            same = [truth for truth in truths if truth.use == prior.use and identity(truth) == wanted]
            if not same and add:
                if any(truth.label == prior.label for truth in truths):
                    prior = replace(prior, label=f"{prior.label} ({entry.curve.name})")
                self._add_truths(site, site.point, add, [prior])
                same = [truth for truth in truths[-1:] if truth is prior]
            if not same:
                return entry
            labels.append(same[0].label)
        return entry._replace(prior=tuple(labels))

    def subjects(self, site: Site, loss: Chosen) -> Iterator[tuple[Chosen | None, Chosen | None]]:
        """Each truth and each estimator that a site has, alone and in pairs."""
        estimators = dict.fromkeys(each.estimator for each in site.measurements if each.loss is loss)
        return (pair for pair in product([None, *site.truths[loss.label]], [None, *estimators]) if any(pair))

    def add_own_curves(self, site: Site) -> None:
        for loss in self.study.losses:
            for truth, estimator in self.subjects(site, loss):
                entries = self.theory.entries(site.point, loss, truth, estimator)
                site.entries += [self.with_prior(site, entry) for entry in entries]

    def add_curves_where_found(self, site: Site) -> None:
        """After a search for an extremum, each measurement has curves of its own, at the value found."""
        self.add_class_curves(site)
        for each in site.measurements:
            if each.estimate and each.estimate.replicates:
                row = each.rows[0]
                pairs: list[tuple[Chosen | None, Chosen | None]] = []
                if self.study.class_curves_add == (each.truth == SUM):
                    pairs.append((None, row.estimator))
                if each.truth != SUM:
                    pairs += [(row.truth, None), (row.truth, row.estimator)]
                for pair in pairs:
                    entries = self.theory.entries(each.point, row.loss, *pair)
                    for entry in entries:
                        of_worst_case = entry.curve.kind in ("lower", "minimax") and not entry.truth
                        truth = "" if of_worst_case else each.truth
                        site.entries.append(entry._replace(truth=truth, estimator=row.estimator.label))

    def _refuse_never_used(self) -> None:
        sites = [*self.sites, *self.searches]
        used = {each.estimator.label for site in sites for each in site.measurements}
        used_truths = {truth.label for site in sites for truth in site.every_truth}
        reasons = {name: reason for name, reason, _ in self.theory.absences()}
        study = self.study
        for choices, labels in ((study.truths, used_truths), (study.estimators, used)):
            for choice in choices:
                if choice.label not in labels and (choice.where or not labels):
                    reason = reasons.get(choice.label, "no chosen loss is measured by simulation")
                    message = f"{choice.label} applies at no point of the grid: {reason}"
                    raise study.document.error(choice.where or ("sweep",), message)
