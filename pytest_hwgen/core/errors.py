"""The two ways in which work stops. Neither is ever charged to the model."""


class HwgenError(Exception):
    """An error whose message says what happened, where, and what to do."""


class InputError(HwgenError):
    """An option, a file or the installation needs mending by the user."""


class HarnessError(HwgenError):
    """A tool, a server or a problem failed, so no verdict could be reached."""
