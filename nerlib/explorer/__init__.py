"""`nerlib explore`: a local web app for searching, reading and correcting a lake."""
