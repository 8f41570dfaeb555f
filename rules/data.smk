rule download:
    output:
        directory(preset.pattern("downloads")),
    params:
        job=wiring.download_params,
    localrule: True
    log:
        "<logs>/download/{dataset}.log",
    benchmark:
        "<benchmarks>/download/{dataset}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/download.py"


rule load:
    input:
        unpack(wiring.load_inputs),
    output:
        directory(preset.pattern("dataset")),
    params:
        job=wiring.load_params,
    log:
        "<logs>/load/{dataset}.log",
    benchmark:
        "<benchmarks>/load/{dataset}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/load.py"


rule prepare:
    input:
        unpack(wiring.prepare_inputs),
    output:
        problem=directory(preset.pattern("problem")),
        truth=directory(preset.pattern("truth")),
    params:
        job=wiring.prepare_params,
    log:
        "<logs>/prepare/{experiment}.log",
    benchmark:
        "<benchmarks>/prepare/{experiment}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/prepare.py"


rule labels:
    input:
        truth=preset.pattern("truth"),
        code=source_files("cellgauge.jobs.problem"),
    output:
        **wiring.label_outputs(),
    localrule: True
    log:
        "<logs>/labels/{experiment}.{seed}.log",
    benchmark:
        "<benchmarks>/labels/{experiment}.{seed}.tsv"
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/labels.py"
