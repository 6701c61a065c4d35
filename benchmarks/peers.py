"""The other tools that networks.py measures against. An engine takes (target, {variable: value}) to a distribution."""

import signal
import warnings
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, partial
from importlib import resources
from itertools import product

import icepool
import lea
import pyagrum

with warnings.catch_warnings(action="ignore"):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

pyagrum.setNumberOfThreads(1)


def network_file(name):
    return resources.files("pgmpy") / "utils" / "example_models" / f"{name}.bif.gz"


def load_pgmpy(path):
    return BIFReader(str(path)).get_model()


def load_pyagrum(path):
    """None for a file that it cannot read, such as child.bif."""
    try:
        return pyagrum.loadBN(str(path))
    except pyagrum.GumException:
        return None


def pgmpy_engine(model):
    engine = VariableElimination(model)
    return lambda query: engine.query([query[0]], query[1], show_progress=False).values


def pyagrum_engines(model):
    """Both exact engines for pgmpy's model. Each is built once, which is quicker than one for each query."""
    network = pyagrum.BayesNet()
    for table in model.cpds:
        network.add(pyagrum.LabelizedVariable(table.variable, "", table.state_names[table.variable]))
    for table in model.cpds:
        for parent in reversed(table.variables[1:]):
            network.addArc(parent, table.variable)
        network.cpt(table.variable).fillWith(table.get_values().T.ravel().tolist())

    def posterior(engine, query):
        engine.setEvidence(query[1])
        engine.eraseAllTargets()
        engine.addTarget(query[0])
        return engine.posterior(query[0]).tolist()

    return [partial(posterior, kind(network)) for kind in (pyagrum.LazyPropagation, pyagrum.VariableElimination)]


def lea_engine(nodes):
    """For BIF nodes by name. It builds the tables that a query needs, and returns a function that answers it."""

    @cache
    def variable(name):
        node = nodes[name]
        size, rows = len(node.values), {}
        for i, key in enumerate(product(*(nodes[parent].values for parent in node.parents))):
            row = zip(node.values, node.weights[i * size : (i + 1) * size], strict=True)
            rows[key] = lea.pmf({value: Fraction(w, node.totals[i]) for value, w in row if w}, prob_type="r")
        return lea.joint(*map(variable, node.parents)).switch(rows) if node.parents else rows[()]

    def posterior(target, evidence):
        found = variable(target).given(*(variable(name) == value for name, value in evidence.items())).pmf_dict()
        return [found.get(value, 0) for value in nodes[target].values]

    def prepare(query):
        for name in query[0], *query[1]:
            variable(name)
        return partial(posterior, *query)

    return prepare


def icepool_sum(dice):
    """A new die each time, since a die keeps its sums."""
    total = dice @ icepool.Die(range(1, 7))
    return total.quantities(), total.denominator()


@contextmanager
def deadline(seconds):
    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
