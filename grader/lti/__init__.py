"""LTI 1.3, as a tool: the messages and services of an LMS (a "platform"), with no database."""
