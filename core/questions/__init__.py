"""What to ask a person next, who is asked, and when to stop. A module is one kind of question."""
