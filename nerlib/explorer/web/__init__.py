"""The explorer's pages, as a Flask application."""
