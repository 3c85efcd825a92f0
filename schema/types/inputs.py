"""The filters that queries take."""

from rostra.resolvers.search import filters
from rostra.schema.inputs import derived_from


@derived_from(filters.TopicFilter)
class TopicFilter: ...


@derived_from(filters.ArgumentFilter)
class ArgumentFilter: ...
