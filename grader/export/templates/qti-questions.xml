<?xml version="1.0" encoding="UTF-8"?>
{%- macro material(content) -%}
<material><mattext texttype="text/html">{{ content | forceescape }}</mattext></material>
{%- endmacro %}

{%- macro field(label, entry) -%}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}

{#- The response must not be called "response": Canvas then keeps only the first right option. #}
{%- macro equal(value) -%}
<varequal respident="response1">{{ value }}</varequal>
{%- endmacro %}

{%- macro right() %}
      <respcondition continue="No">
        <conditionvar>{{ caller() }}</conditionvar>
        <setvar action="Set" varname="SCORE">100</setvar>
      </respcondition>
{%- endmacro %}

{%- macro comment(condition, name) %}
      <respcondition continue="Yes">
        <conditionvar>{{ condition }}</conditionvar>
        <displayfeedback feedbacktype="Response" linkrefid="{{ name }}"/>
      </respcondition>
{%- endmacro %}

{%- macro item(id, title, points, question) %}
{%- set several = question.type == "multiple_answers_question" %}
{%- set options = question.answers if several or question.type == "multiple_choice_question" else [] %}
  <item ident="{{ id }}" title="{{ title }}">
    <itemmetadata><qtimetadata>
      {{ field("question_type", question.type) }}
      {{ field("points_possible", numeral(points)) }}
    </qtimetadata></itemmetadata>
    <presentation>
      {{ material(question.text.html) }}
      {%- if options %}
      <response_lid ident="response1" rcardinality="{{ 'Multiple' if several else 'Single' }}"><render_choice>
        {%- for option in options %}
        <response_label ident="{{ id }}_{{ loop.index }}">{{ material(option.passages[0].html) }}</response_label>
        {%- endfor %}
      </render_choice></response_lid>
      {%- else %}
      <response_str ident="response1" rcardinality="Single">
        <render_fib{% if question.type == "numerical_question" %} fibtype="Decimal"{% endif %}><response_label ident="{{ id }}_answer"/></render_fib>
      </response_str>
      {%- endif %}
    </presentation>
    <resprocessing>
      <outcomes><decvar varname="SCORE" vartype="Decimal" minvalue="0" maxvalue="100"/></outcomes>
      {{- comment("<other/>" | safe, "general_fb") }}
      {%- for option in options %}{% if option.feedback %}
      {{- comment(equal(id ~ "_" ~ loop.index), id ~ "_" ~ loop.index ~ "_fb") }}
      {%- endif %}{% endfor %}
      {%- if several %}
        {%- call right() %}<and>
          {%- for option in options %}{% set chosen = equal(id ~ "_" ~ loop.index) %}
          {%- if option.credit %}{{ chosen }}{% else %}<not>{{ chosen }}</not>{% endif %}
          {%- endfor -%}
        </and>{% endcall %}
      {%- elif options %}
        {%- for option in options %}{% set chosen = equal(id ~ "_" ~ loop.index) %}
        {%- if option.credit %}{% call right() %}{{ chosen }}{% endcall %}{% endif %}
        {%- endfor %}
      {%- elif question.type == "numerical_question" %}
        {%- for answer in question.answers %}{% set low, high = bounds(answer) %}
        {%- call right() %}<vargte respident="response1">{{ low }}</vargte><varlte respident="response1">{{ high }}</varlte>{% endcall %}
        {%- endfor %}
      {%- elif question.answers %}
        {%- call right() %}{% for answer in question.answers %}{{ equal(answer.text) }}{% endfor %}{% endcall %}
      {%- endif %}
    </resprocessing>
    <itemfeedback ident="general_fb"><flow_mat>{{ material(question.solution.html) }}</flow_mat></itemfeedback>
    {%- for option in options %}{% if option.feedback %}
    <itemfeedback ident="{{ id }}_{{ loop.index }}_fb"><flow_mat>{{ material(option.passages[1].html) }}</flow_mat></itemfeedback>
    {%- endif %}{% endfor %}
  </item>
{%- endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ quiz }}" title="{{ title }}">
<section ident="root_section">
{%- for group, questions in groups %}{% set id = quiz ~ "_" ~ loop.index %}
<section ident="{{ id }}" title="{{ group.id }}">
  <selection_ordering><selection>
    <selection_number>1</selection_number>
    <selection_extension><points_per_item>{{ numeral(group.points) }}</points_per_item></selection_extension>
  </selection></selection_ordering>
  {%- for question in questions %}
  {{- item(id ~ "_" ~ loop.index, group.id ~ " v" ~ loop.index, group.points, question) }}
  {%- endfor %}
</section>
{%- endfor %}
</section>
</assessment>
</questestinterop>
