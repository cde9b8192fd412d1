# For conda, mamba and Binder. Run from this folder: conda env create --file environment.yml
name: linkml
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - gemmi
  - ipywidgets
  - joblib
  - jupyterlab
  - lammps
  - lightning
  - matplotlib-base
  - numba
  - numpy
  - pandas
  - pytorch-cpu
  - safetensors
  - scikit-learn
  - scipy
  - seaborn-base
  - torchmetrics
  - tqdm
  - pip
  - pip:
      - --editable .  # brings Regina, which conda-forge lacks
