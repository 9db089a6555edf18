"""One module per experiment, with its tables, figures, claims and published figures.

A study has a `TITLE`, `measure(experiment, runner, **options) -> StudyResults`, `report(results) -> list[Item]` and
`lead(results) -> Lead`. It may also have `claims(studies) -> Iterator[Claim]`, which gets the results of all the
studies of a run by name.
"""
