"""The JSON formats of the annotation tools Label Studio, Doccano and Prodigy."""
