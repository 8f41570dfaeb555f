from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"
configfile: f"{workflow.basedir}/config/datasets.yaml"
configfile: f"{workflow.basedir}/config/experiments.yaml"
configfile: f"{workflow.basedir}/config/figures.yaml"
configfile: f"{workflow.basedir}/config/claims.yaml"


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/methods.smk"
include: "rules/scores.smk"
include: "rules/figures.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        TABLES,
        rules.figures.input,
        rules.report_page.output,


rule data:
    input:
        collect(preset.pattern("problem"), experiment=preset.experiments),


rule tables:
    input:
        TABLES,


rule report:
    input:
        rules.report_page.output,
