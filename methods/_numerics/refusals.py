"""The refusals that methods with limits share."""

from intervalbench import Floats, Refusal


def refuse_beyond(limit: int, method: str, instead: str, **columns: Floats) -> None:
    for name, values in columns.items():
        if (largest := values.max(initial=0)) > limit:
            raise Refusal(
                f"{method} is limited to counts of {limit:,}, and here {name} reaches {largest:,.10g}. "
                f"Use {instead}, which serves counts of this size."
            )


def refuse_tables(limit: int, method: str, instead: str, trials: Floats) -> None:
    """For a method that builds a table for each size of sample. `trials` has an entry for each table."""
    if trials.sum() > limit:
        raise Refusal(
            f"{method} builds a table for each sample size, and is limited to {limit:,} trials over all of "
            f"them. Here {len(trials):,} sizes have {trials.sum():,.0f}. Use {instead}, which needs none.",
            together=True,
        )
