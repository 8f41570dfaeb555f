rule run_method:
    input:
        unpack(wiring.run_inputs),
    output:
        directory(preset.pattern("run")),
    params:
        job=wiring.run_params,
    wildcard_constraints:
        method=wiring.method_names(gpu=False),
    threads: demands.threads
    log:
        "<logs>/run/{experiment}/{method}/{labels}.{seed}.log",
    benchmark:
        "<benchmarks>/run/{experiment}/{method}/{labels}.{seed}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/run_method.py"


use rule run_method as train with:
    wildcard_constraints:
        method=wiring.method_names(gpu=True),
    priority: 1  # One GPU makes these a chain, so it starts first.
    resources:
        **demands.limits(),
        gpu=demands.gpus,


rule environment:
    input:
        definition=wiring.environment_definition,
    output:
        directory(preset.pattern("environment")),
    log:
        "<logs>/environment/{method}.log",
    benchmark:
        "<benchmarks>/environment/{method}.tsv"
    localrule: True
    resources:
        mem_mb=settings["limits"]["memory_mb"],
        runtime=settings["limits"]["minutes"],
        retries_left=0,
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/environment.py"


rule export_problem:
    input:
        unpack(wiring.export_inputs),
    output:
        directory(preset.pattern("export")),
    log:
        "<logs>/export/{experiment}/{labels}.{seed}.log",
    benchmark:
        "<benchmarks>/export/{experiment}/{labels}.{seed}.tsv"
    retries: RETRIES
    resources:
        **demands.limits(),
    conda:
        "../envs/cellgauge.yaml"
    script:
        "../scripts/export.py"


rule export:
    input:
        preset.exports(),
