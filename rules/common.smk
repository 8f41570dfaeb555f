from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from cellgauge.errors import InputError
from cellgauge.jobs.summary import failure_summary
from cellgauge.jobs.warm_server import start_server
from cellgauge.plan.config import checked_config
from cellgauge.plan.demands import Demands
from cellgauge.plan.manifest import manifest_of, stage_folders
from cellgauge.plan.preset import Preset
from cellgauge.plan.retry import forget_failures
from cellgauge.plan.runs import installation_notice
from cellgauge.plan.sources import source_files
from cellgauge.plan.wiring import Wiring, canonical
from cellgauge.reporting.measures import check_claims

try:
    settings = checked_config(config, workflow.overwrite_configfiles, Path(workflow.basedir, "config", "schemas"))
    preset = Preset(settings, conda=DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method)
    check_claims(settings["claims"])
except InputError as error:
    raise WorkflowError(str(error)) from None

wiring = Wiring(preset)
demands = Demands(preset, workflow.resource_settings.cores or 1)
manifest = manifest_of(preset)
RETRIES = settings["limits"]["attempts"] - 1
STAGES = stage_folders(preset, manifest)

if workflow.is_main_process:
    forget_failures(preset, STAGES)


pathvars:
    results=preset.results,
    logs="<results>/logs",
    benchmarks="<results>/benchmarks",


wildcard_constraints:
    dataset="[^/]+",
    experiment="[^/]+",
    labels="[a-z]+",
    seed=r"\d+",


onstart:
    # Snakemake's limit on submissions leaves a timer ticking for each finished job, which soon costs a core.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
        if settings["warm"] and not workflow.deployment_settings.deployment_method:
            start_server(preset.libraries())
    if not preset.conda and (notice := installation_notice(preset.methods.values())):
        logger.warning(notice)


onsuccess:
    if notice := failure_summary(f"{preset.results}/tables/gaps.tsv"):
        logger.warning(notice)
