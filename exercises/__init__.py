"""What students are asked: kinds, code tasks, mistakes, the quiz bank and their texts.

What can be asked:   library, of kinds/, tasks/, quiz/ and own_kinds
Writing a kind:      kind, parts, steps; nodes, tables and stories for its data; rules for a tree
Known mistakes:      mistakes (their explanations), methods (their arithmetic)
Drawing a problem:   problem, screening (rejects unfair variants), stored_parts (JSON)
Texts and errors:    text, refusal, validation, own_code (errors in an instructor's file)
"""
