"""Reads an instructor's dataset as it is found: a spreadsheet, Weka's ARFF or a UCI file."""

from grader.datasets.reading import read_dataset as read_dataset
