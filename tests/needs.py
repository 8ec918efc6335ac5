"""Skip marks that name the missing package. In CI nothing may be missing, so nothing skips."""

import ctypes.util
import importlib.util
import os
import shutil

import pytest


def _needs(present, name):
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=f"needs {name}")


def program(name, package=None):
    return _needs(shutil.which(name), package or name)


def library(name, package):
    return _needs(ctypes.util.find_library(name), package)


def module(name, package):
    return _needs(importlib.util.find_spec(name), package)


espeak = library("espeak-ng", "espeak-ng")
portaudio = library("portaudio", "libportaudio2")
