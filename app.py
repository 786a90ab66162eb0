"""Starts the app: `streamlit run app.py`. Set LINKWISE_HOME to choose the projects' folder."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import streamlit as st

# This folder is the package `linkwise`, whatever it is called and whether or not it is installed.
if "linkwise" not in sys.modules:
    spec = spec_from_file_location("linkwise", Path(__file__).with_name("__init__.py"))
    assert spec is not None and spec.loader is not None
    sys.modules["linkwise"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["linkwise"])

from linkwise.core.hosting.options import Hosting
from linkwise.pages.server.site import Site

site = Site(Hosting.of())
app = st.App(site.show, routes=site.routes, middleware=site.middleware, lifespan=site.lifespan)
