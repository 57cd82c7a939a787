"""The refusal that every construction shares."""

from intervalbench import Floats, Refusal


def refuse_beyond(limit: int, method: str, instead: str, **columns: Floats) -> None:
    for name, values in columns.items():
        if (largest := values.max(initial=0)) > limit:
            raise Refusal(
                f"{method} is limited to counts of {limit:,}, and here {name} reaches {largest:,.10g}. "
                f"Use {instead}, which serves counts of this size."
            )
