"""The plugin's committed manifests say what the code says."""

import json

from deploy.packages.plugin import plugin_manifests
from tests.support.manual import CHECKOUT


def test_the_manifests_are_those_that_make_docs_writes():
    manifests = plugin_manifests()
    assert {name: json.loads((CHECKOUT / name).read_text()) for name in manifests} == manifests
