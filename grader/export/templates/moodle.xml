<?xml version="1.0" encoding="UTF-8"?>
{%- macro rich(tag, passage) %}
  <{{ tag }} format="html">
    <text>{{ passage.html | forceescape }}</text>
    {%- for name, data in passage.pictures.items() %}
    <file name="{{ name }}" path="/" encoding="base64">{{ b64encode(data).decode() }}</file>
    {%- endfor %}
  </{{ tag }}>
{%- endmacro %}
<quiz>
{%- for group, questions in groups %}
<question type="category">
  <category><text>{{ category }}/{{ group.id }}</text></category>
</question>
{%- for question in questions %}
<question type="{{ question.type }}">
  <name><text>{{ bank.set }} {{ group.id }} v{{ "%0*d" % (loop.length | string | length, loop.index) }}</text></name>
  {{- rich("questiontext", question.text) }}
  {{- rich("generalfeedback", question.solution) }}
  <defaultgrade>{{ numeral(group.points) }}</defaultgrade>
  {%- if question.type == "multichoice" %}
  <single>{{ "false" if question.part.several else "true" }}</single>
  <shuffleanswers>false</shuffleanswers>
  <answernumbering>none</answernumbering>
  {%- elif question.type == "shortanswer" %}
  <usecase>0</usecase>
  {%- elif question.type == "essay" %}
  <responseformat>plain</responseformat>
  <attachments>0</attachments>
  <graderinfo format="html"><text>
    {%- filter forceescape %}<p>{{ question.part.answer }}</p><ul>{% for point in question.part.rubric %}<li>{{ point }}</li>{% endfor %}</ul>{% endfilter -%}
  </text></graderinfo>
  {%- endif %}
  {%- for answer in question.answers %}
  <answer fraction="{{ numeral(100 * answer.credit, 5) }}"{% if question.type == "multichoice" %} format="html"{% endif %}>
    <text>{{ html(answer.text) }}</text>
    {%- if question.type == "numerical" and answer.text != "*" %}
    <tolerance>{{ numeral(answer.tolerance) }}</tolerance>
    {%- endif %}
    <feedback format="html"><text>{{ html(answer.feedback) }}</text></feedback>
  </answer>
  {%- endfor %}
</question>
{%- endfor %}
{%- endfor %}
</quiz>
