"""Takes data in as `Project.create` does, but keeps it in memory."""

from dataclasses import replace

from linkwise.core.data.dataset import build_dataset
from linkwise.core.data.features.new_rows import NewRows
from linkwise.core.data.options import checked_options
from linkwise.core.data.readers.any_source import read_source
from linkwise.core.data.roles import read_measures
from linkwise.core.data.survey import survey
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.project import plans
from linkwise.core.records import no_progress


def look(data, label=None, ignore=(), roles=None, text_encoder=None, image_encoder=None, **reading):
    source, label = plans.with_label(read_source(data, checked_options(reading)), label)
    plan = plans.first_plan(ignore, roles, text_encoder=text_encoder, image_encoder=image_encoder)
    return source, survey(source, replace(plan, label=label))


def build(data, label=None, **options):
    encoders = PretrainedEncoders("cpu", no_progress)
    return build_dataset(*look(data, label, **options), encoders, {}, no_progress)


def features(data, label=None, **options):
    return build(data, label, **options).features.values


def new_features(dataset, data):
    encoders = PretrainedEncoders("cpu", no_progress)
    (chunk,) = NewRows(read_source(data), dataset.features.recipe, encoders, no_progress).chunks()
    return chunk.features


def values(source, name, role="number"):
    return read_measures(source.column(name), role).values
