# The tools that benchmarks/run compares firn with, and what draws its charts.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - python-duckdb=1.5
  - polars=1.44
  - pyarrow=25
  - r-data.table
  - r-bit64
  - matplotlib-base
