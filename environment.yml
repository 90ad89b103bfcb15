# Python comes from conda-forge, and the packages are the locked ones that `make` installs.
name: mlrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev,lab]
