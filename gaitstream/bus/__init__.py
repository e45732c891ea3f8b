"""Redis: message formats, streams and the exchange of models."""
