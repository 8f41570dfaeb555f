"""Tables, claims, figures and the report, all made from the stored tables alone."""
