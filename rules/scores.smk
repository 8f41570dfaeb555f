rule score:
    input:
        unpack(wiring.score_inputs),
    output:
        directory(preset.pattern("scores")),
    params:
        job=wiring.score_params,
    log:
        "<logs>/score/{experiment}/{method}/{labels}.{seed}.log",
    benchmark:
        "<benchmarks>/score/{experiment}/{method}/{labels}.{seed}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/score.py"


rule layout:
    input:
        unpack(wiring.layout_inputs),
    output:
        directory(preset.pattern("layout")),
    params:
        job=wiring.layout_params,
    log:
        "<logs>/layout/{experiment}.log",
    benchmark:
        "<benchmarks>/layout/{experiment}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/layout.py"


rule gather:
    input:
        results=STAGES,
        code=source_files("cellgauge.jobs.tables"),
    output:
        scores="<results>/tables/scores.tsv",
        runs="<results>/tables/runs.tsv",
        gaps="<results>/tables/gaps.tsv",
        provenance="<results>/tables/provenance.json",
        details=directory("<results>/tables/details"),
    params:
        job=canonical(manifest),
    localrule: True
    log:
        "<logs>/gather.log",
    benchmark:
        "<benchmarks>/gather.tsv"
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/gather.py"
