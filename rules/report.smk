from cellgauge.reporting.report.files import template_files
from cellgauge.reporting.tables.catalog import FORMATS, planned_tables, printed_files

STORED = {name: getattr(rules.gather.output, name) for name in ("scores", "runs", "gaps", "provenance")}
PAPER_TABLES = collect("<results>/tables/{name}.{suffix}", name=planned_tables(manifest["experiments"]), suffix=FORMATS)
CLAIMS = canonical(list(settings["claims"].values()))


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
        guards=report("<results>/tables/guards.tsv", category="Conclusions"),
    log:
        "<logs>/rankings.log",
    benchmark:
        "<benchmarks>/rankings.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/rankings.py"


rule leads:
    input:
        **STORED,
        code=source_files("cellgauge.reporting.leads"),
    output:
        table=report("<results>/tables/leads.tsv", category="Conclusions"),
    log:
        "<logs>/leads.log",
    benchmark:
        "<benchmarks>/leads.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/leads.py"


rule claims:
    input:
        **STORED,
        code=source_files("cellgauge.reporting.claims.verdicts"),
    output:
        table=report("<results>/tables/claims.tsv", category="Conclusions"),
    log:
        "<logs>/claims.log",
    benchmark:
        "<benchmarks>/claims.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    params:
        claims=CLAIMS,
    script:
        "../scripts/claims.py"


rule report_page:
    input:
        **STORED,
        figures=FIGURES,
        captions=[str(Path(figure).with_suffix(".txt")) for figure in FIGURES],
        templates=template_files(),
        code=source_files("cellgauge.reporting.report.page"),
    output:
        page=report("<results>/report.html", category="Conclusions"),
    log:
        "<logs>/report_page.log",
    benchmark:
        "<benchmarks>/report_page.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    params:
        claims=CLAIMS,
    script:
        "../scripts/report_page.py"


TABLES = [*rules.gather.output, *PAPER_TABLES, *rules.rankings.output, *rules.leads.output, *rules.claims.output]
