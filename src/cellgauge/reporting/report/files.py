"""Where the report's templates lie. Cheap to import, since the workflow lists them as inputs."""

from pathlib import Path

TEMPLATES = Path(__file__).with_name("templates")


def template_files() -> list[str]:
    return sorted(map(str, TEMPLATES.iterdir()))
