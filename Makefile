PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model benchmark

ifneq ($(filter model benchmark,$(MAKECMDGOALS)),)
ifneq ($(shell test -f "$(CORPUS)/train.tsv" && echo found),found)
$(error Give the speech corpus's folder, which holds train.tsv: make $(MAKECMDGOALS) CORPUS=DIR)
endif
endif

demo: .venv/.base
	@$(BIN)/python tools/demo.py

test: .venv/.test
	$(BIN)/python -m pytest

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports silent --cache-dir .mypy_cache/win32 \
		edgelid plugins/edgelid_plugins/sources plugins/edgelid_plugins/sinks firmware_bridge/edgelid_bridge

benchmark: .venv/.tools
	$(BIN)/python -m tools.benchmarks.beside_whisper "$(CORPUS)" --sets test \
		--whisper tiny --whisper base --model es-en --model es-en-fast --model es-en-classic
	$(BIN)/python -m tools.benchmarks.commands
	taskset -c 0 $(BIN)/python -m tools.benchmarks.live
	$(BIN)/python -m tools.benchmarks.by_ear

# Every step resumes where it stopped. glibc keeps freed memory, which spares torch its page faults.
model: export GLIBC_TUNABLES := glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000
model: .venv/.tools .cache/voices .cache/music
	$(BIN)/edgelid train models/es-en-classic/recipe.toml --corpus "$(CORPUS)"
	$(BIN)/python -m tools.data.synthesise_speech .cache/voices .cache/synthetic
	$(BIN)/python -m tools.data.transcribe_radio "$(CORPUS)/train/faa" .cache/radio
	$(BIN)/python -m tools.data.splice_speech "$(CORPUS)/train.tsv" "$(CORPUS)/train-other.tsv" .cache/spliced
	$(BIN)/edgelid train models/es-en/recipe.toml --corpus "$(CORPUS)"
	$(BIN)/edgelid train models/es-en-fast/recipe.toml --corpus "$(CORPUS)"

# Kokoro's makers publish its voices in their npm package.
.cache/voices:
	mkdir -p .cache/
	cd .cache && tar -xzf "$$(npm pack --silent kokoro-js@1.2.1)" --strip-components=1 package/voices

# Game music, without the links that repeat it and HyperRogue's sound effects.
# FFmpeg refuses the headers of three of Savino's pieces.
.cache/music:
	mkdir -p .cache/debs
	cd .cache/debs && apt-get download drascula-music fretsonfire-songs-sectoid hyperrogue-music singularity-music
	cd .cache/debs && for deb in *.deb; do dpkg -x $$deb all; done
	find .cache/debs/all -type l -delete -o -path '*/hyperrogue/sounds/*' -delete -o -name 'hr-savino-*' -delete
	mv .cache/debs/all $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("edgelid needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
