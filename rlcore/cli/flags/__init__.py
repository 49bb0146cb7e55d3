"""The flags that commands share. One that was not given is None, so that none is ever ignored."""
