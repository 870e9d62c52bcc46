"""What `dagster dev` and `evalshape serve` load. It only assembles."""

import dagster as dg

from evalshape.home import Home
from evalshape.pipelines.automation import automation
from evalshape.pipelines.job import JOB, launched_session, pipeline_definitions
from evalshape.warehouse.catalog import load_catalog


@dg.definitions
def definitions() -> dg.Definitions:
    home = Home.locate()
    pipeline = pipeline_definitions(load_catalog(home), launched_session)
    return dg.Definitions.merge(pipeline, automation(home, JOB))
