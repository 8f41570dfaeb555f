from cellgauge.reporting.tables.catalog import FORMATS, planned_tables, printed_files

STORED = {name: getattr(rules.gather.output, name) for name in ("scores", "runs", "gaps", "provenance")}
PAPER_TABLES = collect("<results>/tables/{name}.{suffix}", name=planned_tables(manifest["experiments"]), suffix=FORMATS)


rule paper_tables:
    input:
        **STORED,
        printed=printed_files(),
        code=source_files("cellgauge.reporting.tables.build"),
    output:
        [report(path, category="Tables") if path.endswith(".tsv") else path for path in PAPER_TABLES],
    log:
        "<logs>/paper_tables.log",
    benchmark:
        "<benchmarks>/paper_tables.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/paper_tables.py"


rule rankings:
    input:
        **STORED,
        code=source_files("cellgauge.reporting.rankings"),
    output:
        table=report("<results>/tables/rankings.tsv", category="Conclusions"),
    log:
        "<logs>/rankings.log",
    benchmark:
        "<benchmarks>/rankings.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/rankings.py"


TABLES = [*rules.gather.output, *PAPER_TABLES, *rules.rankings.output]
