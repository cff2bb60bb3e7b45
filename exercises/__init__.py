"""What students are asked: kinds, code tasks, mistakes, the quiz bank and their texts.

What can be asked:   library, of kinds/, tasks/, quiz/ and own_kinds
Writing a kind:      kind, parts, steps; nodes, tables and stories for its data; rules for a tree
Being wrong:         mistakes (the words), methods (the arithmetic)
Drawing a problem:   problem, with screening; stored_parts keeps it
Speaking to people:  text, refusal, validation
"""
