"""Numbers, measures, times and addresses, with their normalized values.

The lexer splits a text into lexemes and encodes each as a type ID and flags. A scheme's grammar,
compiled to a program for the virtual machine in `matcher`, matches the expressions. The modules
in `values` compute each normalized value from the captures of the match.
"""

from nerlib.rules.expressions.recognizer import ExpressionRecognizer

__all__ = ["ExpressionRecognizer"]
