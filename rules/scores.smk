rule score:
    input:
        unpack(wiring.score_inputs),
    output:
        directory(preset.pattern("scores")),
    log:
        "<logs>/score/{experiment}/{method}/{labels}.{seed}.log",
    benchmark:
        "<benchmarks>/score/{experiment}/{method}/{labels}.{seed}.tsv"
    retries: RETRIES
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    params:
        job=wiring.score_params,
    script:
        "../scripts/score.py"


rule layout:
    input:
        unpack(wiring.layout_inputs),
    output:
        directory(preset.pattern("layout")),
    log:
        "<logs>/layout/{experiment}.log",
    benchmark:
        "<benchmarks>/layout/{experiment}.tsv"
    retries: RETRIES
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    params:
        job=wiring.layout_params,
    script:
        "../scripts/layout.py"


rule gather:
    input:
        results=STAGES,
        kept=wiring.kept_tables(),
        code=source_files("cellgauge.jobs.tables"),
    output:
        scores="<results>/tables/scores.tsv",
        runs="<results>/tables/runs.tsv",
        gaps="<results>/tables/gaps.tsv",
        provenance="<results>/tables/provenance.json",
        details=directory("<results>/tables/details"),
    log:
        "<logs>/gather.log",
    benchmark:
        "<benchmarks>/gather.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    params:
        job=canonical(manifest),
    script:
        "../scripts/gather.py"
