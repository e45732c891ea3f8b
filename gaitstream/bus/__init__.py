"""All of Redis: the servers, message formats, streams and the exchange of models."""
