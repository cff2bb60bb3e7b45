"""What students are asked: kinds, code tasks, mistakes, the quiz bank and their texts."""
