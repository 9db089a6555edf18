"""Tables, figures and the report page, drawn from saved results alone."""
