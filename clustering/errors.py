"""The one error that users see."""


class CaseheatError(ValueError):
    """A refusal. Its message is a plain sentence with the cause and the next step."""
