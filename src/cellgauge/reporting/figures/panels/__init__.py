"""The kinds of panel. Each draws a `Subject` on a `Block`, and takes its config keys as keyword-only options."""
