"""One module per experiment, with its tables, figures, claims and published figures.

A study has `measure(experiment, runner, **options) -> StudyResults` and `report(results) -> list[Item]`. It may also
have `claims(studies) -> Iterator[Claim]`, which gets the results of all the studies of a run by name.
"""
