"""A course inside an LMS: registrations, who is who, and the grades that go back."""
