rule run_method:
    input:
        unpack(wiring.run_inputs),
    output:
        directory(preset.pattern("run")),
    log:
        "<logs>/run/{experiment}/{method}/{labels}.{seed}.log",
    benchmark:
        "<benchmarks>/run/{experiment}/{method}/{labels}.{seed}.tsv"
    wildcard_constraints:
        method=wiring.method_names(gpu=False),
    retries: RETRIES
    conda:
        "../envs/cellgauge.yaml"
    threads: demands.threads
    resources:
        **demands.run_limits(),
    params:
        job=wiring.run_params,
    script:
        "../scripts/run_method.py"


use rule run_method as train with:
    wildcard_constraints:
        method=wiring.method_names(gpu=True),
    priority: 1  # One GPU makes these a chain, so it starts first.
    resources:
        **demands.run_limits(),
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
    conda:
        "../envs/cellgauge.yaml"
    resources:
        mem_mb=settings["limits"]["memory_mb"],
        runtime=settings["limits"]["minutes"],
        retries_left=0,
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
    conda:
        "../envs/cellgauge.yaml"
    resources:
        **demands.limits(),
    script:
        "../scripts/export.py"


rule export:
    input:
        preset.exports(),
