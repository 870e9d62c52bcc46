"""Reading a folder through the registry, with the results in a form that is easy to assert on."""

from collections import defaultdict
from statistics import fmean

from evalshape.readers.options import ReadOptions
from evalshape.readers.registry import discover, read


class Loaded:
    def __init__(self, *paths, **options):
        self.rows, self.runs, self.stated, self.notes, self.readers = [], [], [], [], []
        self.models, self.questions = {}, {}
        discovery = discover(paths, ReadOptions(**options))
        self.units = [found.unit for found in discovery.found]
        for found in discovery.found:
            for reader, dump in read(found, ReadOptions(**options)):
                self.rows += [row for table in dump.results for row in table.to_pylist()]
                self.readers.append(reader)
                self.runs += dump.runs
                self.stated += dump.reported_scores
                self.notes += dump.notes
                self.models |= {(fact.benchmark, fact.model): fact for fact in dump.model_facts}
                self.questions |= {fact.question: fact for fact in dump.question_facts}
        self.places = [row.pop("place", None) for row in self.rows]

    @property
    def run(self):
        (only,) = self.runs
        return only

    @property
    def names(self):
        return {(run.benchmark, run.model) for run in self.runs}

    def select(self, **wanted):
        rows = self.rows
        for key in sorted(wanted, key=lambda key: key != "model"):  # it leaves the fewest
            rows = [row for row in rows if row[key] == wanted[key]]
        return rows

    def scores(self, metric=None, **wanted):
        """question -> mean of its known attempts, by default for the first run's first metric."""
        attempts = defaultdict(list)
        for row in self.select(metric=metric or self.runs[0].metrics[0], **wanted):
            if row["score"] is not None:
                attempts[row["question"]].append(row["score"])
        return {question: fmean(scores) for question, scores in attempts.items()}

    def statement(self, metric, skill=None, **wanted):
        wanted |= {"metric": metric, "skill": skill}
        (only,) = [s for s in self.stated if all(getattr(s, k) == wanted[k] for k in wanted)]
        return only

    def says(self, words):
        return any(words in note for note in self.notes)
