rule download:
    output:
        directory(preset.pattern("downloads")),
    log:
        "<logs>/download/{dataset}.log",
    benchmark:
        "<benchmarks>/download/{dataset}.tsv"
    retries: RETRIES
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    params:
        job=wiring.download_params,
    script:
        "../scripts/download.py"


rule load:
    input:
        unpack(wiring.load_inputs),
    output:
        directory(preset.pattern("dataset")),
    log:
        "<logs>/load/{dataset}.log",
    benchmark:
        "<benchmarks>/load/{dataset}.tsv"
    retries: RETRIES
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    params:
        job=wiring.load_params,
    script:
        "../scripts/load.py"


rule prepare:
    input:
        unpack(wiring.prepare_inputs),
    output:
        problem=directory(preset.pattern("problem")),
        truth=directory(preset.pattern("truth")),
    log:
        "<logs>/prepare/{experiment}.log",
    benchmark:
        "<benchmarks>/prepare/{experiment}.tsv"
    retries: RETRIES
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    params:
        job=wiring.prepare_params,
    script:
        "../scripts/prepare.py"


rule labels:
    input:
        truth=preset.pattern("truth"),
        code=source_files("cellgauge.jobs.problem"),
    output:
        **wiring.label_outputs(),
    log:
        "<logs>/labels/{experiment}.{seed}.log",
    benchmark:
        "<benchmarks>/labels/{experiment}.{seed}.tsv"
    localrule: True
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/labels.py"
