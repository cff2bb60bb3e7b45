from exercises.kind import Kind, Model
from exercises.mistakes import Mistake
from exercises.nodes import Counts, Storied, draw_counts
from exercises.parts import Number
from exercises.text import Text


class Options(Model):
    classes: int = 3


class Data(Storied):
    counts: Counts


def draw(rng, options):
    return Data(counts=draw_counts(rng, options.classes))


def solve(data):
    size, majority = sum(data.counts), max(data.counts)
    wrong = {"accuracy-for-error": (majority / size,), "raw-counts": (size - majority,)}
    return [Number("error", Text("Error rate", "Taxa de erro"), 1 - majority / size, wrong)]


ACCURACY = Mistake(
    "accuracy-for-error",
    "3.3",
    Text(
        "You gave the share that the leaf gets right. The error is 1 minus that.",
        "Você informou a fração que a folha acerta. O erro é 1 menos essa fração.",
    ),
)

ENGLISH = r"""
{% block statement %}
<p>This leaf predicts its commonest class. What share of its examples does it get wrong?</p>
{{ show.node(data.counts, data.class_names(data.counts | length)) }}
{% endblock %}
{% block hint %}<p>Count the examples outside the largest class.</p>{% endblock %}
{% block solution %}
<p>\( 1 - \frac{ {{ data.counts | max }} }{ {{ data.counts | sum }} } \approx {{ parts.error.key }} \)</p>
{% endblock %}
"""

PORTUGUESE = r"""
{% block statement %}
<p>Esta folha prevê a sua classe mais comum. Que fração dos exemplos ela erra?</p>
{{ show.node(data.counts, data.class_names(data.counts | length)) }}
{% endblock %}
{% block hint %}<p>Conte os exemplos que estão fora da maior classe.</p>{% endblock %}
{% block solution %}
<p>\( 1 - \frac{ {{ data.counts | max }} }{ {{ data.counts | sum }} } \approx {{ parts.error.key }} \)</p>
{% endblock %}
"""

KIND = Kind(
    name="error-rate",
    version=1,
    section="3.3",
    title=Text("Misclassification error", "Erro de classificação"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=Text(ENGLISH, PORTUGUESE),
    mistakes=(ACCURACY,),
)
