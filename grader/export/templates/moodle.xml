<?xml version="1.0" encoding="UTF-8"?>
{%- macro content(passage) %}
    <text>{{ cdata(passage.html) }}</text>
    {%- for name, data in passage.pictures.items() %}
    <file name="{{ name }}" path="/" encoding="base64">{{ b64encode(data).decode() }}</file>
    {%- endfor %}
{%- endmacro %}
{%- macro rich(tag, passage) %}
  <{{ tag }} format="html">{{ content(passage) }}
  </{{ tag }}>
{%- endmacro %}
<quiz>
{%- if instructions.html %}
<question type="category">
  <category><text>{{ cdata(category) }}</text></category>
</question>
<question type="description">
  <name><text>{{ cdata(bank.set ~ " instructions") }}</text></name>
  {{- rich("questiontext", instructions) }}
</question>
{%- endif %}
{%- for group, questions in groups %}
<question type="category">
  <category><text>{{ cdata(category ~ "/" ~ group.id) }}</text></category>
</question>
{%- for question in questions %}
<question type="{{ question.type }}">
  <name><text>{{ cdata("%s %s v%0*d" % (bank.set, group.id, loop.length | string | length, loop.index)) }}</text></name>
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
  {%- set part = question.part %}
  {%- set guide %}{% if part.markdown %}{{ part.answer | markdown }}{% else %}<p>{{ part.answer }}</p>{% endif -%}
    <ul>{% for point in part.rubric %}<li>{{ point | words_of(part) }}</li>{% endfor %}</ul>{% endset %}
  {{- rich("graderinfo", portable(guide)) }}
  {%- endif %}
  {%- for answer in question.answers %}
  <answer fraction="{{ numeral(100 * answer.credit, 5) }}"{% if question.type == "multichoice" %} format="html"{% endif %}>
    {{- content(answer.passages[0]) }}
    {%- if question.type == "numerical" and answer.text != "*" %}
    <tolerance>{{ numeral(answer.tolerance) }}</tolerance>
    {%- endif %}
    {{- rich("feedback", answer.passages[1]) }}
  </answer>
  {%- endfor %}
</question>
{%- endfor %}
{%- endfor %}
</quiz>
