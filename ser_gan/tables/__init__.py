"""The table type, and what is done to tables: scaling, pooling, folds and the leak guard."""

from ser_gan.tables.table import ROW_FIELDS, THESIS_EMOTIONS, Table

__all__ = ["ROW_FIELDS", "THESIS_EMOTIONS", "Table"]
