"""From configuration to jobs. Cheap to import, so that a dry run is quick."""
